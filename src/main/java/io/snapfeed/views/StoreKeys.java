package io.snapfeed.views;

import java.util.OptionalLong;

/**
 * The keys of one table in the stores and their topics: a letter for the kind of value, the name's
 * length, a colon, the name and a number. The length keeps one name from being the prefix of
 * another.
 */
record StoreKeys(String table) {
  private static final int DIGITS = 19;

  static StoreKeys of(String key) {
    int colon = key.indexOf(':');
    return new StoreKeys(
        key.substring(colon + 1, colon + 1 + Integer.parseInt(key.substring(1, colon))));
  }

  /** The sequence in one of this table's keys, if it is an entry's. */
  OptionalLong sequenceOf(String key) {
    String prefix = prefix('e');
    return key.startsWith(prefix)
        ? OptionalLong.of(Long.parseLong(key.substring(prefix.length())))
        : OptionalLong.empty();
  }

  String state() {
    return prefix('t');
  }

  String entry(long sequence) {
    return prefix('e') + ordered(sequence);
  }

  String part(int number) {
    return prefix('p') + ordered(number);
  }

  String snapshot(long snapshotId) {
    return prefix('s') + snapshotId;
  }

  String schema(int schemaId) {
    return prefix('c') + schemaId;
  }

  private String prefix(char kind) {
    return String.valueOf(kind) + table.length() + ":" + table;
  }

  private static String ordered(long number) {
    String digits = Long.toString(number);
    return "0".repeat(DIGITS - digits.length()) + digits;
  }
}
