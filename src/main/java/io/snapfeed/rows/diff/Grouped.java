package io.snapfeed.rows.diff;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An entry of a {@link Netting}: the bytes of a group, any others, and the group's length. No
 * group's bytes may start another's, so that sorted entries are sorted by group.
 */
final class Grouped {
  private Grouped() {}

  static byte[] of(byte[] group, byte[] rest) {
    return ByteBuffer.allocate(group.length + rest.length + Integer.BYTES)
        .put(group)
        .put(rest)
        .putInt(group.length)
        .array();
  }

  /** An entry whose group is the start of these bytes. */
  static byte[] startingWith(byte[] bytes, int groupLength) {
    return ByteBuffer.allocate(bytes.length + Integer.BYTES).put(bytes).putInt(groupLength).array();
  }

  static byte[] group(byte[] entry) {
    return Arrays.copyOf(entry, groupLength(entry));
  }

  static byte[] rest(byte[] entry) {
    return Arrays.copyOfRange(entry, groupLength(entry), entry.length - Integer.BYTES);
  }

  static int compareGroups(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, 0, groupLength(one), other, 0, groupLength(other));
  }

  private static int groupLength(byte[] entry) {
    return ByteBuffer.wrap(entry).getInt(entry.length - Integer.BYTES);
  }
}
