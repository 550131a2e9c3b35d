package io.snapfeed.iceberg.storage;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.FileIO;

/**
 * Shares a {@code FileIO} among the readers that have the same properties. A catalog may vend new
 * credentials with every load, so only a few that nobody uses are kept.
 */
final class FileIOPool implements AutoCloseable {
  private static final int MAX_IDLE = 64;

  /** Least recently leased first. */
  private final Map<Key, Shared> open = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  private record Key(String implementation, Map<String, String> properties) {}

  private static final class Shared {
    private final FileIO io;
    private final AtomicInteger users = new AtomicInteger();

    Shared(FileIO io) {
      this.io = io;
    }
  }

  /** Keeps a {@code FileIO} open until the lease or the pool is closed. */
  static final class Lease implements AutoCloseable {
    private final Shared shared;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Lease(Shared shared) {
      this.shared = shared;
      shared.users.incrementAndGet();
    }

    FileIO io() {
      return shared.io;
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        shared.users.decrementAndGet();
      }
    }
  }

  synchronized Lease lease(String implementation, Map<String, String> properties) {
    Lease lease =
        new Lease(
            open.computeIfAbsent(
                new Key(implementation, properties),
                key -> new Shared(CatalogUtil.loadFileIO(implementation, properties, null))));
    for (Iterator<Shared> oldest = open.values().iterator();
        open.size() > MAX_IDLE && oldest.hasNext(); ) {
      Shared candidate = oldest.next();
      if (candidate.users.get() == 0) {
        oldest.remove();
        candidate.io.close();
      }
    }
    return lease;
  }

  @Override
  public synchronized void close() {
    open.values().forEach(shared -> shared.io.close());
    open.clear();
  }
}
