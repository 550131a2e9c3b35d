package io.snapfeed.iceberg.manifest;

import io.snapfeed.memory.MemoryPool;
import java.util.concurrent.Executor;

/**
 * What all reads of one process share, so that their threads and memory are bounded together. Work
 * handed to either executor is also run by whoever needs its result first, so a busy or idle
 * executor never holds a read up.
 *
 * @param fetchers for requests that wait on storage
 * @param decoders for inflating and decoding
 * @param decoderCount how many threads may decode for one read; with 1, only the caller does
 * @param withStatistics whether files carry their column statistics
 */
public record ReadResources(
    Executor fetchers,
    Executor decoders,
    int decoderCount,
    MemoryPool memory,
    boolean withStatistics) {}
