package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * How a Parquet column's values become a field's, where every stored value has one.
 *
 * @param bits of a stored value; 0 if each starts with its length
 */
record PlainType(Conversion conversion, int bits) {
  enum Conversion {
    BOOLEAN,
    INT,
    INT_TO_LONG,
    INT_TO_DECIMAL,
    LONG,
    LONG_TO_DECIMAL,
    FLOAT,
    FLOAT_TO_DOUBLE,
    DOUBLE,
    BYTES,
    BYTES_TO_DECIMAL,
    TEXT
  }

  private static final int MAX_FIXED_BYTES = 1 << 16;

  /** Empty if the column is left to Iceberg's reader. */
  static Optional<PlainType> of(PrimitiveType stored, RowField field) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    ValueKind kind = field.kind();
    boolean isBare = meaning == null;
    boolean isInteger =
        isBare || (meaning instanceof IntLogicalTypeAnnotation type && type.isSigned());
    boolean isDecimal =
        kind == ValueKind.DECIMAL
            && meaning instanceof DecimalLogicalTypeAnnotation type
            && type.getScale() == field.scale();
    boolean isDate = kind == ValueKind.DATE && LogicalTypeAnnotation.dateType().equals(meaning);
    boolean isUuid = kind == ValueKind.UUID && LogicalTypeAnnotation.uuidType().equals(meaning);
    boolean isText =
        kind == ValueKind.STRING && (isBare || LogicalTypeAnnotation.stringType().equals(meaning));
    boolean isBytes = kind == ValueKind.BINARY && isBare;
    int length = stored.getTypeLength();
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> when(kind == ValueKind.BOOLEAN, Conversion.BOOLEAN, 1);
      case INT32 ->
          when(isDate || (isInteger && kind == ValueKind.INT), Conversion.INT, 32)
              .or(() -> when(isInteger && kind == ValueKind.LONG, Conversion.INT_TO_LONG, 32))
              .or(() -> when(isDecimal, Conversion.INT_TO_DECIMAL, 32));
      case INT64 ->
          when(
                  isTimestamp(meaning, kind) || (isInteger && kind == ValueKind.LONG),
                  Conversion.LONG,
                  64)
              .or(() -> when(isDecimal, Conversion.LONG_TO_DECIMAL, 64));
      case FLOAT ->
          when(kind == ValueKind.FLOAT, Conversion.FLOAT, 32)
              .or(() -> when(kind == ValueKind.DOUBLE, Conversion.FLOAT_TO_DOUBLE, 32));
      case DOUBLE -> when(kind == ValueKind.DOUBLE, Conversion.DOUBLE, 64);
      case BINARY -> when(isText, Conversion.TEXT, 0).or(() -> when(isBytes, Conversion.BYTES, 0));
      case FIXED_LEN_BYTE_ARRAY ->
          when(isBytes || isUuid, Conversion.BYTES, 8 * length)
              .or(() -> when(isDecimal, Conversion.BYTES_TO_DECIMAL, 8 * length))
              .filter(type -> length > 0 && length <= MAX_FIXED_BYTES);
      case INT96 -> Optional.empty();
    };
  }

  private static Optional<PlainType> when(boolean applies, Conversion conversion, int bits) {
    return applies ? Optional.of(new PlainType(conversion, bits)) : Optional.empty();
  }

  private static boolean isTimestamp(@Nullable LogicalTypeAnnotation meaning, ValueKind kind) {
    return meaning instanceof TimestampLogicalTypeAnnotation time
        && switch (kind) {
          case TIMESTAMP, TIMESTAMPTZ -> time.getUnit() == TimeUnit.MICROS;
          case TIMESTAMP_NS, TIMESTAMPTZ_NS -> time.getUnit() == TimeUnit.NANOS;
          default -> false;
        };
  }
}
