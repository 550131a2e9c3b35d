package io.snapfeed.rows.format;

import io.snapfeed.value.RowField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names that are legal in Avro. They must never change, since registries hold them. */
final class SchemaNames {
  private static final Pattern ILLEGAL = Pattern.compile("^[0-9]|[^A-Za-z0-9_]");

  private SchemaNames() {}

  /** What stands before {@code .Key}, {@code .Value} and {@code .Envelope}, as in Debezium. */
  static String namespace(String topic) {
    return Stream.of(topic.replace('-', '_').split("\\.", -1))
        .map(SchemaNames::escape)
        .collect(Collectors.joining("."));
  }

  /** A distinct name for each of a struct's fields. One that is legal already is kept. */
  static List<String> ofFields(RowField struct) {
    List<String> given = struct.children().stream().map(RowField::name).toList();
    Set<String> taken = new HashSet<>(given);
    List<String> names = new ArrayList<>();
    for (String name : given) {
      String legal = escape(name);
      while (!legal.equals(name) && !taken.add(legal)) {
        legal += "_";
      }
      names.add(legal);
    }
    return names;
  }

  /** As in Iceberg's Avro files: {@code 1st try} becomes {@code _1st_x20try}. */
  private static String escape(String name) {
    return name.isEmpty()
        ? "_"
        : ILLEGAL.matcher(name).replaceAll(match -> escape(match.group().codePointAt(0)));
  }

  private static String escape(int character) {
    return character >= '0' && character <= '9'
        ? "_" + (char) character
        : "_x" + Integer.toHexString(character).toUpperCase(Locale.ROOT);
  }
}
