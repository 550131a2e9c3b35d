package io.snapfeed.rows;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One change. Its rows are whole, in the encoding of {@link io.snapfeed.value.RowWriter}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record RowChange(RowOp op, byte @Nullable [] before, byte @Nullable [] after) {
  public static final RowChange TRUNCATE = new RowChange(RowOp.TRUNCATE, null, null);

  /** The change between a removed and an added row, of which one may be missing. */
  public static RowChange between(byte @Nullable [] before, byte @Nullable [] after) {
    RowOp op = before == null ? RowOp.CREATE : after == null ? RowOp.DELETE : RowOp.UPDATE;
    return new RowChange(op, before, after);
  }

  /** The row that has the change's key. Not for a truncation. */
  public byte[] row() {
    return after != null ? after : requireNonNull(before);
  }

  public RowChange map(UnaryOperator<byte[]> change) {
    return new RowChange(
        op,
        before == null ? null : change.apply(before),
        after == null ? null : change.apply(after));
  }
}
