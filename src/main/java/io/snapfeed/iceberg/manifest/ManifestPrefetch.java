package io.snapfeed.iceberg.manifest;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.iceberg.storage.TableFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Opens manifests in order, while the next few small ones are already on their way. For one thread.
 */
final class ManifestPrefetch implements AutoCloseable {
  private static final int WINDOW = 16;
  private static final int LARGEST_BYTES = 2 << 20;

  private final TableFiles files;
  private final ReadResources resources;
  private final List<Manifest> manifests;
  private final Map<Integer, Fetch> fetches = new HashMap<>();
  private int nextToFetch = 1;

  private record Fetch(int permits, Prefetch<byte[]> bytes) {}

  ManifestPrefetch(TableFiles files, List<Manifest> manifests, ReadResources resources) {
    this.files = files;
    this.manifests = manifests;
    this.resources = resources;
  }

  /** Must be called with rising indexes. */
  InputStream open(int index) {
    for (; nextToFetch < Math.min(manifests.size(), index + WINDOW); nextToFetch++) {
      fetch(nextToFetch);
    }
    Fetch fetch = fetches.remove(index);
    if (fetch != null) {
      resources.prefetchBytes().release(fetch.permits());
      byte[] bytes = fetch.bytes().get();
      // A full buffer means that the list understated the length.
      if (bytes.length < fetch.permits()) {
        return new ByteArrayInputStream(bytes);
      }
    }
    return files.open(manifests.get(index).path());
  }

  @Override
  public void close() {
    for (Fetch fetch : fetches.values()) {
      fetch.bytes().cancel();
      resources.prefetchBytes().release(fetch.permits());
    }
  }

  private void fetch(int index) {
    Manifest manifest = manifests.get(index);
    if (manifest.length() < 0 || manifest.length() > LARGEST_BYTES) {
      return;
    }
    int permits = (int) manifest.length() + (32 << 10);
    if (resources.prefetchBytes().tryAcquire(permits)) {
      fetches.put(
          index,
          new Fetch(
              permits,
              Prefetch.start(
                  resources.fetchers(),
                  () -> {
                    try (InputStream in = files.open(manifest.path())) {
                      return in.readNBytes(permits);
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  })));
    }
  }
}
