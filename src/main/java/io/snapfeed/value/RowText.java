package io.snapfeed.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Spells values as text, as row changes in JSON have them. */
public final class RowText {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private RowText() {}

  /** Reads a value of any kind, with its presence. A nested one is spelled as JSON. */
  public static @Nullable String of(RowField field, RowReader in) {
    int start = in.position();
    if (!in.readPresence()) {
      return null;
    } else if (field.kind().isNested()) {
      in.seek(start);
      return new RowJson(field).text(in);
    }
    return ofPresent(field, in);
  }

  /** The text of each of a row's fields. */
  public static List<@Nullable String> cells(RowField type, byte[] row) {
    RowReader in = new RowReader(row);
    in.readPresence();
    List<@Nullable String> cells = new ArrayList<>();
    type.children().forEach(field -> cells.add(of(field, in)));
    return cells;
  }

  /**
   * As {@link #of} for a value that is not nested, but a float is spelled as the double that it
   * equals.
   */
  public static @Nullable String ofWidened(RowField field, RowReader in) {
    if (field.kind() != ValueKind.FLOAT) {
      return of(field, in);
    }
    return in.readPresence() ? NumberOutput.toString((double) in.readFloat(), true) : null;
  }

  /** A time, or a timestamp of this kind. */
  public static String ofTime(ValueKind kind, long units) {
    long perSecond = kind.unitsPerSecond();
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(
            Math.floorDiv(units, perSecond),
            (int) (Math.floorMod(units, perSecond) * (NANOS_PER_SECOND / perSecond)),
            ZoneOffset.UTC);
    return kind == ValueKind.TIME
        ? DateTimeFormatter.ISO_LOCAL_TIME.format(time)
        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + (kind.hasZone() ? "Z" : "");
  }

  /**
   * The JDK's own spelling of a float or double differs between its releases; Jackson's does not.
   */
  static String ofPresent(RowField field, RowReader in) {
    return switch (field.kind()) {
      case BOOLEAN -> Boolean.toString(in.readBoolean());
      case INT -> Integer.toString(in.readInt());
      case LONG -> Long.toString(in.readLong());
      case FLOAT -> NumberOutput.toString(in.readFloat(), true);
      case DOUBLE -> NumberOutput.toString(in.readDouble(), true);
      case DECIMAL -> in.readDecimal(field.scale()).toPlainString();
      case DATE -> LocalDate.ofEpochDay(in.readInt()).toString();
      case TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          ofTime(field.kind(), in.readLong());
      case STRING, VARIANT -> in.readString();
      case UUID -> in.readUuid().toString();
      case BINARY -> Base64.getEncoder().encodeToString(in.readBytes());
      case UNKNOWN, STRUCT, LIST, MAP -> throw new IllegalArgumentException(field.kind().name());
    };
  }
}
