package io.snapfeed.iceberg.data;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a file, in their order.
 *
 * @param positions of the rows; it may hold more
 * @param rest the rows that did not fit, which come before any later batch
 * @param isLast whether the file has no more, but for the rest
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record RowBatch(
    BatchRows rows, int[] positions, @Nullable Supplier<RowBatch> rest, boolean isLast) {
  public static final RowBatch END = empty(true);

  public static RowBatch empty(boolean isLast) {
    return new RowBatch(BatchRows.of(List.of()), new int[0], null, isLast);
  }
}
