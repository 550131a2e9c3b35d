package io.snapfeed.memory;

/** The heap that all work of one process shares. */
public final class MemoryPool {
  private final long heapBytes;

  /** Takes the size of the whole heap. */
  public MemoryPool(long heapBytes) {
    this.heapBytes = heapBytes;
  }

  public long heapBytes() {
    return heapBytes;
  }
}
