package io.snapfeed.iceberg.manifest;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Totals;
import io.snapfeed.iceberg.avro.AvroFile;
import io.snapfeed.iceberg.avro.AvroFile.Block;
import io.snapfeed.iceberg.avro.BlockReader;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool.Account;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Streams the live files of manifests, in the order of the list and then of each manifest's
 * entries. Where the pool has memory to spare, a few batches of blocks are decoded side by side.
 * Otherwise the caller decodes, and holds one file at a time.
 */
public final class ManifestScan {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCH_RECORDS = 2048;

  // What a decoded file takes on the heap, and one column's statistics in it.
  private static final int FILE_BYTES = 400;
  private static final int COLUMN_BYTES = 220;

  private final TableFiles files;
  private final TableTypes types;
  private final ReadResources resources;
  private final Account memory;
  private final Deque<Batch> inFlight = new ArrayDeque<>();
  private Totals totals = Totals.ZERO;

  private record Batch(
      Consumer<ContentFile> sink, Account memory, Prefetch<List<ContentFile>> files) {}

  /** For one thread. Large blocks are claimed on the account. */
  public ManifestScan(TableFiles files, TableTypes types, ReadResources resources, Account memory) {
    this.files = files;
    this.types = types;
    this.resources = resources;
    this.memory = memory;
  }

  /** Calls the sink on this thread, and sums the files. If it returns, every manifest was whole. */
  public Totals read(List<Manifest> manifests, Consumer<ContentFile> sink) {
    totals = Totals.ZERO;
    try (ManifestPrefetch prefetch = new ManifestPrefetch(files, manifests, resources)) {
      for (int i = 0; i < manifests.size(); i++) {
        read(manifests.get(i), prefetch.open(i), sink);
      }
      drainTo(0);
      return totals;
    } finally {
      for (Batch batch : inFlight) {
        batch.files().cancel();
        batch.memory().close();
      }
    }
  }

  private void read(Manifest manifest, InputStream opened, Consumer<ContentFile> sink) {
    try (InputStream stream = opened;
        AvroFile avro = new AvroFile(stream, memory)) {
      ManifestLayout layout = ManifestLayout.of(manifest, avro, types);
      RowIds rowIds = new RowIds(manifest);
      Consumer<ContentFile> numbered =
          file -> {
            totals = totals.plus(Totals.of(file));
            sink.accept(rowIds.assign(file));
          };
      long records = 0;
      for (var blocks = nextBatch(avro); !blocks.isEmpty(); blocks = nextBatch(avro)) {
        long count = blocks.stream().mapToLong(Block::records).sum();
        records += count;
        // Handing a few entries to another thread costs more than decoding them.
        if (records < BATCH_RECORDS / 8 || !decodeAhead(layout, blocks, count, numbered)) {
          drainTo(0);
          decode(layout, blocks, memory, numbered);
        }
      }
      // Avro cannot tell a file that was cut between blocks. Either claim may be false, but not
      // both in this way.
      if (avro.bytesRead() < manifest.length() && records < manifest.claimedLiveFiles()) {
        throw new MalformedAvroException(
            "it is cut off after " + avro.bytesRead() + " of " + manifest.length() + " bytes");
      }
    } catch (IOException | MalformedAvroException e) {
      throw corrupt(manifest, e);
    }
  }

  private static List<Block> nextBatch(AvroFile avro) throws IOException {
    List<Block> blocks = new ArrayList<>();
    long end = avro.bytesRead() + BATCH_BYTES;
    for (long records = 0; records < BATCH_RECORDS && avro.bytesRead() < end; ) {
      Block block = avro.nextBlock();
      if (block == null) {
        break;
      }
      blocks.add(block);
      records += block.records();
    }
    return blocks;
  }

  /** Returns false if there is no other thread or no memory for it. */
  private boolean decodeAhead(
      ManifestLayout layout, List<Block> blocks, long records, Consumer<ContentFile> sink) {
    long columns = resources.withStatistics() ? types.columnCount() : 0;
    long bytes =
        records * (FILE_BYTES + COLUMN_BYTES * columns)
            + blocks.stream().mapToLong(block -> block.compressed().capacity()).sum();
    Account room =
        resources.decoderCount() > 1 ? resources.memory().tryReserve(bytes).orElse(null) : null;
    if (room == null) {
      return false;
    }
    Supplier<List<ContentFile>> work =
        () -> {
          List<ContentFile> live = new ArrayList<>();
          decode(layout, blocks, room, live::add);
          return live;
        };
    inFlight.add(new Batch(sink, room, Prefetch.start(resources.decoders(), work, unread -> {})));
    drainTo(3 * resources.decoderCount());
    return true;
  }

  private void decode(
      ManifestLayout layout, List<Block> blocks, Account account, Consumer<ContentFile> live) {
    try (BlockReader reader = new BlockReader(layout.compression(), account)) {
      boolean prefixed = layout.mayPrefixFixed() && prefixesFixed(layout, blocks, reader);
      EntryDecoder entries = new EntryDecoder(layout, types, resources.withStatistics(), prefixed);
      blocks.forEach(block -> reader.read(block, in -> entries.read(in, live)));
    } catch (MalformedAvroException e) {
      throw corrupt(layout.manifest(), e);
    }
  }

  /** Only a trial tells whether the writer put a length before {@code fixed} values. */
  private boolean prefixesFixed(ManifestLayout layout, List<Block> blocks, BlockReader reader) {
    try {
      EntryDecoder trial = new EntryDecoder(layout, types, false, /* prefixedFixed= */ true);
      blocks.forEach(block -> reader.read(block, in -> trial.read(in, file -> {})));
      return true;
    } catch (MalformedAvroException followsTheSpecification) {
      return false;
    }
  }

  private void drainTo(int size) {
    while (inFlight.size() > size) {
      Batch oldest = inFlight.getFirst();
      // Rather than wait for a batch that another thread has begun, take on the ones behind it.
      for (Iterator<Batch> next = inFlight.iterator();
          !oldest.files().isDone() && next.hasNext(); ) {
        next.next().files().help();
      }
      oldest.files().get().forEach(oldest.sink());
      inFlight.removeFirst().memory().close();
    }
  }

  private CorruptFileException corrupt(Manifest manifest, Exception cause) {
    return new CorruptFileException(
        files.resolve(manifest.path()), String.valueOf(cause.getMessage()), cause);
  }

  /** Hands out a manifest's row ids: each live data file that has none takes the next ones. */
  private static final class RowIds {
    private final boolean hasRowIds;
    private long nextRowId;

    RowIds(Manifest manifest) {
      hasRowIds = manifest.firstRowId() != null;
      nextRowId = requireNonNullElse(manifest.firstRowId(), 0L);
    }

    ContentFile assign(ContentFile file) {
      if (!hasRowIds || file.content() != Content.DATA) {
        return file.firstRowId() == null ? file : file.withFirstRowId(null);
      } else if (file.firstRowId() != null) {
        return file;
      }
      nextRowId += file.recordCount();
      return file.withFirstRowId(nextRowId - file.recordCount());
    }
  }
}
