package io.snapfeed.iceberg.storage;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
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
  private final Map<Key, Lease> open = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  private record Key(String implementation, Map<String, String> properties) {}

  /** Keeps a {@code FileIO} open until the pool is closed, or each user has closed this once. */
  static final class Lease implements AutoCloseable {
    private final FileIO io;
    private final AtomicInteger users = new AtomicInteger();

    private Lease(FileIO io) {
      this.io = io;
    }

    FileIO io() {
      return io;
    }

    @Override
    public void close() {
      users.decrementAndGet();
    }
  }

  synchronized Lease lease(String implementation, Map<String, String> properties) {
    Lease lease =
        open.computeIfAbsent(
            new Key(implementation, properties),
            key -> new Lease(CatalogUtil.loadFileIO(implementation, properties, null)));
    lease.users.incrementAndGet();
    for (Iterator<Lease> oldest = open.values().iterator();
        open.size() > MAX_IDLE && oldest.hasNext(); ) {
      Lease candidate = oldest.next();
      if (candidate.users.get() == 0) {
        oldest.remove();
        candidate.io.close();
      }
    }
    return lease;
  }

  @Override
  public synchronized void close() {
    open.values().forEach(lease -> lease.io.close());
    open.clear();
  }
}
