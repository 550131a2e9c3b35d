package io.snapfeed.iceberg.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.UUID;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values of Iceberg's generic model that are not nested. A file's own type decides a
 * value's class, so each kind takes all that may stand for it in an older or an imported file.
 */
final class GenericValues {
  private static final int UUID_BYTES = 16;
  private static final int NANOS_PER_MICRO = 1000;

  private GenericValues() {}

  /** Returns false if the field cannot hold the value exactly. Nothing is written then. */
  static boolean write(RowField field, Object value, RowWriter out) {
    ValueKind kind = field.kind();
    if (kind == ValueKind.STRING && value instanceof CharSequence text) {
      out.writeString(text.toString());
    } else if (kind == ValueKind.LONG && (value instanceof Long || value instanceof Integer)) {
      out.writeLong(((Number) value).longValue());
    } else if ((kind == ValueKind.INT || kind == ValueKind.DATE)
        && value instanceof Integer number) {
      out.writeInt(number);
    } else if (kind == ValueKind.DOUBLE && (value instanceof Double || value instanceof Float)) {
      out.writeDouble(((Number) value).doubleValue());
    } else if (kind == ValueKind.FLOAT && value instanceof Float number) {
      out.writeFloat(number);
    } else if (kind == ValueKind.BOOLEAN && value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (kind == ValueKind.DECIMAL && value instanceof BigDecimal number) {
      return writeDecimal(number, field.scale(), out);
    } else if (kind == ValueKind.VARIANT && value instanceof Variant variant) {
      VariantJson.write(variant, out);
    } else {
      return writeTime(kind, value, out) || writeBytes(kind, value, out);
    }
    return true;
  }

  private static boolean writeDecimal(BigDecimal number, int scale, RowWriter out) {
    boolean fits = number.scale() <= scale || number.stripTrailingZeros().scale() <= scale;
    if (fits) {
      out.writeDecimal(number.setScale(scale));
    }
    return fits;
  }

  private static boolean writeTime(ValueKind kind, Object value, RowWriter out) {
    boolean isTimestamp =
        kind == ValueKind.TIMESTAMP || kind == ValueKind.TIMESTAMP_NS || kind.hasZone();
    if (kind == ValueKind.DATE && value instanceof LocalDate date) {
      out.writeInt(Math.toIntExact(date.toEpochDay()));
    } else if (kind == ValueKind.TIME && value instanceof LocalTime time) {
      out.writeLong(time.toNanoOfDay() / NANOS_PER_MICRO);
    } else if (isTimestamp && value instanceof OffsetDateTime time) {
      out.writeLong(units(kind, time.toEpochSecond(), time.getNano()));
    } else if (isTimestamp && value instanceof LocalDateTime time) {
      out.writeLong(
          units(kind, time.toEpochSecond(ZoneOffset.UTC), time.get(ChronoField.NANO_OF_SECOND)));
    } else if (isTimestamp && value instanceof LocalDate date) {
      out.writeLong(units(kind, date.atStartOfDay().toEpochSecond(ZoneOffset.UTC), 0));
    } else if ((isTimestamp || kind == ValueKind.TIME) && value instanceof Long units) {
      out.writeLong(units);
    } else {
      return false;
    }
    return true;
  }

  /** Before 1970 the whole seconds alone may overflow, although the sum does not. */
  private static long units(ValueKind kind, long seconds, int nanos) {
    long perSecond = kind.unitsPerSecond();
    long fraction = nanos / (1_000_000_000 / perSecond);
    return seconds < 0
        ? Math.addExact(Math.multiplyExact(seconds + 1, perSecond), fraction - perSecond)
        : Math.addExact(Math.multiplyExact(seconds, perSecond), fraction);
  }

  private static boolean writeBytes(ValueKind kind, Object value, RowWriter out) {
    byte[] bytes = bytesOf(value);
    if (bytes == null) {
      return false;
    } else if (kind == ValueKind.STRING) {
      // Decoding replaces what is not UTF-8, as Iceberg's readers do.
      out.writeString(new String(bytes, UTF_8));
    } else if (kind == ValueKind.BINARY || (kind == ValueKind.UUID && bytes.length == UUID_BYTES)) {
      out.writeBytes(bytes);
    } else {
      return false;
    }
    return true;
  }

  private static byte @Nullable [] bytesOf(Object value) {
    if (value instanceof ByteBuffer buffer) {
      return ByteBuffers.toByteArray(buffer);
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    } else if (value instanceof CharSequence text) {
      return text.toString().getBytes(UTF_8);
    }
    return value instanceof byte[] bytes ? bytes : null;
  }
}
