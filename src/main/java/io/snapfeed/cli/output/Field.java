package io.snapfeed.cli.output;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One column of a command's results.
 *
 * @param name its name in JSON and CSV, which scripts rely on
 * @param brief whether the table for people shows it too
 */
public record Field<T>(String name, Function<T, @Nullable Object> value, boolean brief) {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  public static <T> Field<T> shown(String name, Function<T, @Nullable Object> value) {
    return new Field<>(name, value, /* brief= */ true);
  }

  /** A column of JSON and CSV alone. */
  public static <T> Field<T> detail(String name, Function<T, @Nullable Object> value) {
    return new Field<>(name, value, /* brief= */ false);
  }

  /** A snapshot id as text, since JavaScript and jq round 64-bit numbers. */
  public static @Nullable String id(@Nullable Long snapshotId) {
    return snapshotId == null ? null : snapshotId.toString();
  }

  /** To the millisecond, so that it can be given back to --at and find the same commit. */
  public static String time(long epochMillis) {
    return TIME.format(Instant.ofEpochMilli(epochMillis));
  }

  /** The same column of a row that holds such a row. */
  public <W> Field<W> of(Function<W, T> part) {
    return new Field<>(name, whole -> value.apply(part.apply(whole)), brief);
  }

  /** The value as the text of a cell. */
  String text(T row) {
    Object cell = value.apply(row);
    if (cell instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(Object::toString).collect(Collectors.joining("/"));
    } else if (cell instanceof List<?> list) {
      return list.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
    return cell == null ? "" : cell.toString();
  }
}
