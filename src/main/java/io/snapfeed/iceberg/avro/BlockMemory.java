package io.snapfeed.iceberg.avro;

import io.snapfeed.memory.MemoryPool;

/** The limits on a block, compressed or not, and on a header; and the claim for a large one. */
final class BlockMemory implements AutoCloseable {
  /** Most writers make smaller blocks, which every reader must allow for without a claim. */
  static final int USUAL_BYTES = 1 << 20;

  private final int maxBytes;
  private final MemoryPool.Claim claim;

  BlockMemory(MemoryPool.Account account) {
    this.maxBytes = (int) Math.min(128 << 20, account.pool().heapBytes() / 4);
    this.claim = account.claim(0);
  }

  int maxBytes() {
    return maxBytes;
  }

  /** No real record is as short as this allows for. */
  int maxRecords() {
    return maxBytes / 128;
  }

  /** Counts a new buffer, and the one before it, which may still be in use. */
  void claimFor(long bytes) {
    claim.growTo(bytes <= USUAL_BYTES ? 0 : Math.min(maxBytes, 2 * bytes));
  }

  MalformedAvroException pastLimit(String what) {
    return new MalformedAvroException(
        "%s the limit of %s MiB (a quarter of the heap, and 128 MiB at most)"
            .formatted(what, maxBytes >> 20));
  }

  @Override
  public void close() {
    claim.close();
  }
}
