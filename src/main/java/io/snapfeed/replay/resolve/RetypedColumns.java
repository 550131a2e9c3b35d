package io.snapfeed.replay.resolve;

import io.snapfeed.event.Column;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns whose logged bounds cannot be trusted at a point. The feed spells a bound by
 * the type that its column has when it reads the file, and a replaced table may give an old
 * column's id to any type.
 */
final class RetypedColumns {
  private RetypedColumns() {}

  /** Takes the descriptions under which the point's files were logged. */
  static Set<Integer> of(@Nullable TableSchema schema, Stream<TableDescription> logged) {
    if (schema == null) {
      return Set.of();
    }
    Map<Integer, String> types = new HashMap<>();
    schema.columns().forEach(column -> types.put(column.id(), column.type()));
    Set<TableDescription> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return logged
        .filter(seen::add)
        .flatMap(description -> description.schema().columns().stream())
        .filter(column -> differ(column.type(), types.getOrDefault(column.id(), column.type())))
        .map(Column::id)
        .collect(Collectors.toSet());
  }

  /** Every replay asks this of every column, and nearly all have kept their type. */
  private static boolean differ(String one, String other) {
    return !one.equals(other) && !family(one).equals(family(other));
  }

  /** A promotion keeps the meaning of a bound. */
  private static String family(String type) {
    return switch (type) {
      case "int" -> "long";
      case "float" -> "double";
      default -> type.replaceFirst("^decimal\\(\\s*\\d+,\\s*", "decimal(");
    };
  }
}
