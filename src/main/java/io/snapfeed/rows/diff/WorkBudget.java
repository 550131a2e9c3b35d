package io.snapfeed.rows.diff;

/**
 * How one difference spends its memory.
 *
 * @param nettingBytes for rows that have not cancelled yet
 * @param keyBytes for the keys of equality deletes
 * @param batchBytes for each batch of decoded rows
 * @param bufferBytes for bytes that are fetched ahead
 */
public record WorkBudget(long nettingBytes, long keyBytes, int batchBytes, int bufferBytes) {
  private static final int MAX_BATCH_BYTES = 512 << 10;

  public static WorkBudget of(long bytes) {
    return new WorkBudget(
        bytes / 2,
        bytes / 8,
        (int) Math.min(MAX_BATCH_BYTES, Math.max(1, bytes / 128)),
        (int) (bytes / 4));
  }

  /** What each of so many readers gets. */
  WorkBudget dividedBy(int readers) {
    return new WorkBudget(nettingBytes, keyBytes / readers, batchBytes, bufferBytes / readers);
  }

  WorkBudget withFewerKeys(int divisor) {
    return new WorkBudget(nettingBytes, keyBytes / divisor, batchBytes, bufferBytes);
  }
}
