package io.snapfeed.iceberg.write;

import com.fasterxml.jackson.databind.node.TextNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.ContentFile;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns partition values and column bounds, as records spell them, back into Iceberg's own. */
final class LoggedValues {
  private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d+");
  private static final YearMonth EPOCH = YearMonth.of(1970, 1);

  private LoggedValues() {}

  /** By place, since a partition field may have been renamed since the file was logged. */
  static StructLike partition(PartitionSpec spec, ContentFile file) {
    StructLike tuple = GenericRecord.create(spec.partitionType());
    Iterator<@Nullable String> values = file.partition().values().iterator();
    for (int i = 0; i < tuple.size() && values.hasNext(); i++) {
      String text = values.next();
      Types.NestedField field = spec.partitionType().fields().get(i);
      String transform = spec.fields().get(i).transform().toString();
      try {
        tuple.set(i, text == null ? null : transformed(transform, field.type(), text));
      } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
        throw new ActionRequiredException(
            "Cannot write the entry of %s: its value of the partition field %s is not a valid %s. Choose a point with the schema that the file was written with."
                .formatted(file.path(), field.name(), field.type()),
            e);
      }
    }
    return tuple;
  }

  /** Bounds only help to skip files, so one that is in any doubt is left out. */
  static Metrics metrics(ContentFile file, Schema schema, Set<Integer> leftOut) {
    long rows = Math.max(0, file.recordCount());
    if (file.statistics() == null) {
      return new Metrics(rows, null, null, null, null);
    }
    List<ColumnStatistics> columns =
        file.statistics().stream()
            .filter(column -> schema.findField(column.columnId()) != null)
            .filter(column -> !leftOut.contains(column.columnId()))
            .toList();
    return new Metrics(
        rows,
        byId(columns, ColumnStatistics::sizeBytes),
        byId(columns, ColumnStatistics::valueCount),
        byId(columns, ColumnStatistics::nullCount),
        byId(columns, ColumnStatistics::nanCount),
        byId(
            columns,
            column -> bound(schema.findType(column.columnId()), column.lowerBound(), false)),
        byId(
            columns,
            column -> bound(schema.findType(column.columnId()), column.upperBound(), true)));
  }

  private static <T> Map<Integer, T> byId(
      List<ColumnStatistics> columns, Function<ColumnStatistics, @Nullable T> figure) {
    Map<Integer, T> figures = new HashMap<>();
    for (ColumnStatistics column : columns) {
      Optional.ofNullable(figure.apply(column))
          .ifPresent(value -> figures.put(column.columnId(), value));
    }
    return figures;
  }

  private static @Nullable ByteBuffer bound(Type type, @Nullable String text, boolean isUpper) {
    // A string that was cut inside a character has the replacement character in the log.
    if (text == null || text.contains("\uFFFD")) {
      return null;
    }
    try {
      Object value = value(type, text);
      if (value instanceof Double number) {
        // It may have been logged as a float, before the column was promoted.
        double asFloat = Float.parseFloat(text);
        boolean mayBeFloat = Float.toString((float) asFloat).equals(text);
        value = mayBeFloat && (asFloat > number) == isUpper ? asFloat : number;
      }
      return Conversions.toByteBuffer(type, value);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  /** A value beyond the calendar is logged as Iceberg's own number. */
  private static Object transformed(String transform, Type type, String text) {
    if (transform.equals("year")) {
      return Math.toIntExact(Long.parseLong(text) - EPOCH.getYear());
    } else if (transform.equals("month") && !isNumber(text)) {
      return Math.toIntExact(EPOCH.until(YearMonth.parse(text), ChronoUnit.MONTHS));
    } else if (transform.equals("hour") && !isNumber(text)) {
      Instant start = LocalDateTime.parse(text + ":00").toInstant(ZoneOffset.UTC);
      return Math.toIntExact(ChronoUnit.HOURS.between(Instant.EPOCH, start));
    }
    return value(type, text);
  }

  private static Object value(Type type, String text) {
    return switch (type.typeId()) {
      case STRING -> text;
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case DATE -> isNumber(text) ? Integer.valueOf(text) : parse(type, text);
      case TIME, TIMESTAMP, TIMESTAMP_NANO ->
          isNumber(text) ? Long.valueOf(text) : parse(type, text);
      case UUID, FIXED, BINARY -> parse(type, text);
      default -> throw new IllegalArgumentException("The type has no values that can be logged.");
    };
  }

  private static Object parse(Type type, String text) {
    return SingleValueParser.fromJson(type, TextNode.valueOf(text));
  }

  private static boolean isNumber(String text) {
    return WHOLE_NUMBER.matcher(text).matches();
  }
}
