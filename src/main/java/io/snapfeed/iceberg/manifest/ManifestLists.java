package io.snapfeed.iceberg.manifest;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.iceberg.avro.AvroFile;
import io.snapfeed.iceberg.avro.AvroInput;
import io.snapfeed.iceberg.avro.AvroType;
import io.snapfeed.iceberg.avro.BlockReader;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import io.snapfeed.iceberg.avro.Projection;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads the manifests of snapshots. A commit's list is the next commit's base, so recent ones are
 * kept, in a sixth of the pool's free memory. Safe for use by many threads.
 */
public final class ManifestLists {
  private static final int BYTES_PER_MANIFEST = 160;
  private static final long MAX_CACHE_BYTES = 256 << 20;

  /**
   * Avro's writers close a block with the record that fills it: Java's at the second size, most
   * others at the first.
   */
  private static final int SMALL_BLOCK_BYTES = 16_000;

  private static final int JAVA_BLOCK_BYTES = 64_000;

  private final MemoryPool memory;
  private final AsyncCache<String, ManifestList> recent =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(0)
          .weigher((String location, ManifestList list) -> list.heapBytes())
          .buildAsync();

  public ManifestLists(MemoryPool memory) {
    this.memory = memory;
  }

  public ManifestList read(TableFiles files, SnapshotPointer snapshot) {
    long room = Math.min(MAX_CACHE_BYTES, memory.freeBytes() / 6);
    recent.synchronous().policy().eviction().orElseThrow().setMaximum(room);
    if (snapshot.manifestList() == null) {
      return new ManifestList(
          snapshot.inlineManifests().stream()
              .map(path -> new Manifest(path, 0, null, 0, null, null, 0, false))
              .toList(),
          false,
          0);
    }
    String location = files.resolve(snapshot.manifestList());
    // Two threads that want one list share a request, and the cache holds no lock while it is under
    // way.
    CompletableFuture<ManifestList> own = new CompletableFuture<>();
    CompletableFuture<ManifestList> earlier = recent.asMap().putIfAbsent(location, own);
    if (earlier != null) {
      ManifestList shared = earlier.join();
      return shared != null ? shared : load(files, location);
    }
    ManifestList manifests = null;
    try {
      manifests = load(files, location);
      return manifests;
    } finally {
      // Null takes the entry out again.
      own.complete(manifests);
    }
  }

  /** Whether reading it would take a request. */
  public boolean mustFetch(TableFiles files, SnapshotPointer snapshot) {
    return snapshot.manifestList() != null
        && !recent.asMap().containsKey(files.resolve(snapshot.manifestList()));
  }

  /** Makes room, once no ref stands at the snapshot any more. */
  public void forget(TableFiles files, SnapshotPointer snapshot) {
    if (snapshot.manifestList() != null) {
      recent.synchronous().invalidate(files.resolve(snapshot.manifestList()));
    }
  }

  private ManifestList load(TableFiles files, String location) {
    try (MemoryPool.Account account = memory.openNested();
        InputStream stream = files.open(location);
        AvroFile file = new AvroFile(stream, account);
        BlockReader blocks = new BlockReader(file.compression(), account)) {
      Entries entries = new Entries(file.schema(), account.claim(0));
      for (AvroFile.Block block = file.nextBlock(); block != null; block = file.nextBlock()) {
        entries.blockBytes = 0;
        blocks.read(block, entries::read);
      }
      int heapBytes = (int) Math.min(Integer.MAX_VALUE, entries.heapBytes);
      return new ManifestList(List.copyOf(entries.manifests), entries.endsLikeCut, heapBytes);
    } catch (IOException | MalformedAvroException e) {
      throw new CorruptFileException(location, String.valueOf(e.getMessage()), e);
    }
  }

  private enum Field {
    MANIFEST_PATH(500),
    MANIFEST_LENGTH(501),
    PARTITION_SPEC_ID(502),
    ADDED_SNAPSHOT_ID(503),
    ADDED_FILES_COUNT(504),
    EXISTING_FILES_COUNT(505),
    SEQUENCE_NUMBER(515),
    CONTENT(517),
    FIRST_ROW_ID(520);

    private final int id;

    Field(int id) {
      this.id = id;
    }
  }

  private final class Entries {
    private final Projection<Field> projection;
    private final List<Manifest> manifests = new ArrayList<>();
    private final MemoryPool.Claim claim;
    private long heapBytes = BYTES_PER_MANIFEST;
    private int blockBytes;
    private boolean endsLikeCut = true;

    Entries(AvroType schema, MemoryPool.Claim claim) {
      this.projection =
          new Projection<>(
              schema, Field.values(), field -> field.id, EnumSet.of(Field.MANIFEST_PATH));
      this.claim = claim;
    }

    void read(AvroInput in) {
      int start = in.position();
      Entry entry = new Entry();
      projection.read(in, entry);
      manifests.add(entry.toManifest());
      int before = blockBytes;
      blockBytes += in.position() - start;
      endsLikeCut =
          (before < SMALL_BLOCK_BYTES && blockBytes >= SMALL_BLOCK_BYTES)
              || (before < JAVA_BLOCK_BYTES && blockBytes >= JAVA_BLOCK_BYTES);
      heapBytes += BYTES_PER_MANIFEST + entry.path.length();
      if (heapBytes > memory.heapBytes() / 3) {
        throw new MalformedAvroException(
            "its manifests take more than the limit of a third of the heap");
      }
      claim.growTo(heapBytes);
    }
  }

  private static final class Entry implements Projection.Sink<Field> {
    private String path = "";
    private long length;
    private @Nullable Integer specId;
    private long sequenceNumber;
    private @Nullable Long addedSnapshotId;
    private @Nullable Long firstRowId;
    private long liveFiles;
    private boolean holdsDeletes;

    @Override
    public void accept(Field field, AvroType type, AvroInput in) {
      switch (field) {
        case MANIFEST_PATH -> path = type.readString(in);
        case MANIFEST_LENGTH -> length = type.readNumber(in);
        case PARTITION_SPEC_ID -> specId = (int) type.readNumber(in);
        case ADDED_SNAPSHOT_ID -> addedSnapshotId = type.readNumber(in);
        case ADDED_FILES_COUNT, EXISTING_FILES_COUNT -> liveFiles += type.readNumber(in);
        case SEQUENCE_NUMBER -> sequenceNumber = type.readNumber(in);
        case CONTENT -> holdsDeletes = type.readNumber(in) != 0;
        case FIRST_ROW_ID -> firstRowId = type.readNumber(in);
      }
    }

    Manifest toManifest() {
      return new Manifest(
          path,
          length,
          specId,
          sequenceNumber,
          addedSnapshotId,
          firstRowId,
          liveFiles,
          holdsDeletes);
    }
  }
}
