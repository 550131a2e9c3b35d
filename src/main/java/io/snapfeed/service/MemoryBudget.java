package io.snapfeed.service;

import io.snapfeed.memory.MemoryPool;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.diff.RowMemory;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** The memory budget of a process. */
public final class MemoryBudget {
  private static final MemoryPool POOL = new MemoryPool(Runtime.getRuntime().maxMemory());

  private MemoryBudget() {}

  /** There is one heap, so all that runs in this process shares one pool. */
  public static MemoryPool pool() {
    return POOL;
  }

  /**
   * Compares rows within the settings' share of the pool. The listener hears the size of each read.
   */
  static RowDiffer rowDiffer(
      Settings settings, Path scratch, long cacheBytes, LongConsumer bytesRead) {
    return new RowDiffer(
        new RowMemory(POOL, RowSettings.memoryBytes(settings, POOL.heapBytes())),
        scratch,
        cacheBytes,
        bytesRead);
  }

  /** The same for a command that has no data directory. */
  public static RowDiffer rowDiffer(Settings settings) {
    return rowDiffer(
        settings, Path.of(System.getProperty("java.io.tmpdir")), /* cacheBytes= */ 0, bytes -> {});
  }
}
