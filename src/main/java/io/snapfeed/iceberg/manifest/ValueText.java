package io.snapfeed.iceberg.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells partition values and column bounds, the same whichever writer encoded them. */
final class ValueText {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*\\d+\\s*,\\s*(\\d{1,2})\\s*\\)");
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final DateTimeFormatter HOUR = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH");
  private static final int UUID_BYTES = 16;

  private ValueText() {}

  /**
   * Spells a primitive from Avro.
   *
   * @param type an Iceberg type; {@code year}, {@code month} or {@code hour}; or a type with {@code
   *     _ms}
   */
  static String of(Object value, String type) {
    if (value instanceof Long number) {
      return number(number, type);
    } else if (value instanceof byte[] bytes) {
      return bytes(bytes, type);
    } else if (value instanceof Float narrow && type.equals("double")) {
      // It predates a promotion, and must be spelled as the same value is after it.
      return Double.toString(narrow.doubleValue());
    }
    return value.toString();
  }

  /**
   * Spells a bound in Iceberg's single-value encoding. Its length shows whether it predates a type
   * promotion.
   */
  static String ofBound(byte[] bound, String type) {
    ByteBuffer bytes = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
    boolean narrow = bound.length == Integer.BYTES;
    if (type.equals("boolean") && bound.length == 1) {
      return Boolean.toString(bound[0] != 0);
    } else if (!narrow && bound.length != Long.BYTES) {
      return bytes(bound, type);
    } else if (type.equals("float") || type.equals("double")) {
      return narrow ? Float.toString(bytes.getFloat()) : Double.toString(bytes.getDouble());
    } else if (type.equals("int")
        || type.equals("long")
        || type.equals("date")
        || type.startsWith("time")) {
      return narrow
          ? number(bytes.getInt(), type.startsWith("timestamp") ? "date" : type)
          : number(bytes.getLong(), type);
    }
    return bytes(bound, type);
  }

  private static String number(long value, String type) {
    try {
      return switch (type) {
        case "year" -> Long.toString(EPOCH.getYear() + value);
        case "month" -> YearMonth.from(EPOCH.plusMonths(value)).toString();
        case "date" -> LocalDate.ofEpochDay(value).toString();
        case "hour" -> HOUR.format(EPOCH.plusHours(value));
        case "time", "time_ms" -> DateTimeFormatter.ISO_LOCAL_TIME.format(sinceEpoch(value, type));
        default ->
            !type.startsWith("timestamp")
                ? Long.toString(value)
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(sinceEpoch(value, type))
                    + (type.startsWith("timestamptz") ? "Z" : "");
      };
    } catch (DateTimeException | ArithmeticException e) {
      // Beyond the calendar; the number itself loses nothing.
      return Long.toString(value);
    }
  }

  private static LocalDateTime sinceEpoch(long value, String type) {
    long perSecond =
        type.endsWith("_ns") ? 1_000_000_000 : type.endsWith("_ms") ? 1_000 : 1_000_000;
    return EPOCH
        .plusSeconds(Math.floorDiv(value, perSecond))
        .plusNanos(Math.floorMod(value, perSecond) * (1_000_000_000 / perSecond));
  }

  private static String bytes(byte[] bytes, String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (decimal.matches() && bytes.length > 0 && bytes.length <= 64) {
      return new BigDecimal(new BigInteger(bytes), Integer.parseInt(decimal.group(1)))
          .toPlainString();
    } else if (type.equals("uuid") && bytes.length == UUID_BYTES) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      return new UUID(halves.getLong(), halves.getLong()).toString();
    }
    return type.equals("string") ? new String(bytes, UTF_8) : HexFormat.of().formatHex(bytes);
  }
}
