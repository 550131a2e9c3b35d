package io.snapfeed.iceberg.manifest;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Opens manifests in order, while the next few small ones are already on their way, if there is
 * memory to spare. For one thread.
 */
final class ManifestPrefetch implements AutoCloseable {
  private static final int WINDOW = 16;
  private static final int MAX_MANIFEST_BYTES = 2 << 20;

  private final TableFiles files;
  private final ReadResources resources;
  private final List<Manifest> manifests;
  private final Map<Integer, Fetch> fetches = new HashMap<>();
  private int nextToFetch = 1;

  private record Fetch(
      int maxBytes, MemoryPool.Account memory, Prefetch<ByteArrayInputStream> bytes) {
    void close() {
      bytes.cancel();
      memory.close();
    }
  }

  ManifestPrefetch(TableFiles files, List<Manifest> manifests, ReadResources resources) {
    this.files = files;
    this.manifests = manifests;
    this.resources = resources;
  }

  /** Must be called with each index in turn. */
  InputStream open(int index) {
    for (; nextToFetch < Math.min(manifests.size(), index + WINDOW); nextToFetch++) {
      fetch(nextToFetch, manifests.get(nextToFetch));
    }
    Optional.ofNullable(fetches.remove(index - 1)).ifPresent(Fetch::close);
    Fetch fetch = fetches.get(index);
    // A full buffer means that the list understated the length.
    return fetch != null && fetch.bytes().get().available() < fetch.maxBytes()
        ? fetch.bytes().get()
        : files.open(manifests.get(index).path());
  }

  @Override
  public void close() {
    fetches.values().forEach(Fetch::close);
  }

  private void fetch(int index, Manifest manifest) {
    if (manifest.length() < 0 || manifest.length() > MAX_MANIFEST_BYTES) {
      return;
    }
    int maxBytes = (int) manifest.length() + (32 << 10);
    MemoryPool.Account room = resources.memory().tryReserve(maxBytes).orElse(null);
    if (room != null) {
      var bytes = Prefetch.start(resources.fetchers(), () -> read(manifest, maxBytes), any -> {});
      fetches.put(index, new Fetch(maxBytes, room, bytes));
    }
  }

  private ByteArrayInputStream read(Manifest manifest, int maxBytes) {
    try (InputStream in = files.open(manifest.path())) {
      byte[] buffer = new byte[maxBytes];
      return new ByteArrayInputStream(buffer, 0, in.readNBytes(buffer, 0, maxBytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
