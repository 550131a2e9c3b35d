package io.snapfeed.rows.diff;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.Supplier;

/**
 * Delete manifests and delete files that were read lately. Files never change, and one commit's
 * deletes are mostly the next one's. Safe for use by many threads.
 */
final class DeleteCache {
  private final long maxBytes;
  private final Cache<Object, Weighed> entries;

  interface Weighed {
    long heapBytes();
  }

  DeleteCache(long maxBytes) {
    this.maxBytes = maxBytes;
    this.entries =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(maxBytes)
            .weigher(
                (Object key, Weighed value) ->
                    (int) Math.min(Integer.MAX_VALUE, 512 + value.heapBytes()))
            .build();
  }

  /** Whether something of this size leaves room for much else. */
  boolean isWorthKeeping(long bytes) {
    return bytes <= maxBytes / 8;
  }

  /** No lock is held while it loads, so two threads may both do so. */
  <T extends Weighed> T get(Object key, Class<T> type, Supplier<T> load) {
    Weighed known = entries.getIfPresent(key);
    if (known != null) {
      return type.cast(known);
    }
    T loaded = load.get();
    entries.put(key, loaded);
    return loaded;
  }
}
