package io.snapfeed.iceberg.data;

import java.util.concurrent.Executor;
import java.util.function.LongConsumer;

/**
 * What the readers of all tables' data files share.
 *
 * @param helpers fetch ahead
 * @param bytesRead hears the size of every read from storage
 */
public record DataResources(
    DecoderMemory memory,
    Executor helpers,
    BlockCache cache,
    ParquetDecoding decoding,
    LongConsumer bytesRead) {
  /** For a few small files, which are read on the caller's thread. */
  public static DataResources plain(DecoderMemory memory) {
    return new DataResources(
        memory,
        never -> {},
        new BlockCache(memory.scratch(), 0),
        ParquetDecoding.DIRECT,
        bytes -> {});
  }
}
