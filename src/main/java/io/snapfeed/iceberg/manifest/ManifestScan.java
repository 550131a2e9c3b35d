package io.snapfeed.iceberg.manifest;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.avro.AvroFile;
import io.snapfeed.iceberg.avro.BlockReader;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.TableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Streams the live files of manifests, in the order of the list and then of each manifest's
 * entries. Blocks are decoded side by side, a few at a time, so memory does not depend on the
 * manifests' size.
 */
public final class ManifestScan {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCH_RECORDS = 2048;

  private final TableFiles files;
  private final TableTypes types;
  private final ReadResources resources;
  private final Consumer<ContentFile> sink;
  private final Deque<Batch> inFlight = new ArrayDeque<>();

  private record Batch(Reading reading, Prefetch<List<ContentFile>> files) {}

  private ManifestScan(
      TableFiles files, TableTypes types, ReadResources resources, Consumer<ContentFile> sink) {
    this.files = files;
    this.types = types;
    this.resources = resources;
    this.sink = sink;
  }

  /** Calls the sink on the caller's thread. If it returns, every manifest was read whole. */
  public static void read(
      TableFiles files,
      List<Manifest> manifests,
      TableTypes types,
      ReadResources resources,
      Consumer<ContentFile> sink) {
    ManifestScan scan = new ManifestScan(files, types, resources, sink);
    try (ManifestPrefetch prefetch = new ManifestPrefetch(files, manifests, resources)) {
      for (int i = 0; i < manifests.size(); i++) {
        scan.read(manifests.get(i), prefetch.open(i));
      }
      scan.drainTo(0);
    } finally {
      scan.inFlight.forEach(batch -> batch.files().cancel());
    }
  }

  private void read(Manifest manifest, InputStream opened) {
    try (InputStream stream = opened;
        AvroFile avro = new AvroFile(stream)) {
      ManifestLayout layout = ManifestLayout.of(manifest, avro, types);
      Reading reading = new Reading(manifest);
      List<AvroFile.Block> blocks = new ArrayList<>();
      long batchStart = avro.bytesRead();
      long records = 0;
      long batchFirstRecord = 0;
      for (AvroFile.Block block = avro.nextBlock(); block != null; block = avro.nextBlock()) {
        blocks.add(block);
        records += block.records();
        if (avro.bytesRead() - batchStart >= BATCH_BYTES
            || records - batchFirstRecord >= BATCH_RECORDS) {
          submit(reading, layout, blocks, resources.decoders());
          blocks = new ArrayList<>();
          batchStart = avro.bytesRead();
          batchFirstRecord = records;
        }
      }
      // Avro cannot tell a file that was cut between blocks. Either claim may be false, but not
      // both in this way.
      if (avro.bytesRead() < manifest.length() && records < manifest.claimedLiveFiles()) {
        throw new MalformedAvroException(
            "it is cut off after " + avro.bytesRead() + " of " + manifest.length() + " bytes");
      }
      // Handing a few entries to another thread costs more than decoding them.
      submit(
          reading, layout, blocks, records < BATCH_RECORDS / 8 ? task -> {} : resources.decoders());
    } catch (IOException | MalformedAvroException e) {
      throw corrupt(manifest, e);
    }
  }

  private void submit(
      Reading reading, ManifestLayout layout, List<AvroFile.Block> blocks, Executor executor) {
    inFlight.add(new Batch(reading, Prefetch.start(executor, () -> decode(layout, blocks))));
    drainTo(3 * resources.decoderCount());
  }

  private List<ContentFile> decode(ManifestLayout layout, List<AvroFile.Block> blocks) {
    if (layout.mayPrefixFixed()) {
      try {
        return decode(layout, blocks, /* prefixedFixed= */ true);
      } catch (CorruptFileException e) {
        // Then it follows the specification.
      }
    }
    return decode(layout, blocks, /* prefixedFixed= */ false);
  }

  private List<ContentFile> decode(
      ManifestLayout layout, List<AvroFile.Block> blocks, boolean prefixedFixed) {
    List<ContentFile> live = new ArrayList<>();
    try (BlockReader reader = new BlockReader(layout.compression())) {
      EntryDecoder entries =
          new EntryDecoder(layout, types, resources.withStatistics(), prefixedFixed);
      for (AvroFile.Block block : blocks) {
        reader.read(
            block,
            in -> {
              ContentFile file = entries.read(in);
              if (file != null) {
                live.add(file);
              }
            });
      }
    } catch (MalformedAvroException e) {
      throw corrupt(layout.manifest(), e);
    }
    return live;
  }

  private void drainTo(int size) {
    while (inFlight.size() > size) {
      Batch oldest = inFlight.getFirst();
      // Rather than wait for a batch that another thread has begun, take on the ones behind it.
      for (Iterator<Batch> next = inFlight.iterator();
          !oldest.files().isDone() && next.hasNext(); ) {
        next.next().files().help();
      }
      inFlight
          .removeFirst()
          .files()
          .get()
          .forEach(file -> sink.accept(oldest.reading().withRowId(file)));
    }
  }

  private CorruptFileException corrupt(Manifest manifest, Exception cause) {
    return new CorruptFileException(
        files.resolve(manifest.path()), String.valueOf(cause.getMessage()), cause);
  }

  /** Hands out a manifest's row ids: each live data file that has none takes the next ones. */
  private static final class Reading {
    private final boolean hasRowIds;
    private long nextRowId;

    Reading(Manifest manifest) {
      hasRowIds = manifest.firstRowId() != null;
      nextRowId = requireNonNullElse(manifest.firstRowId(), 0L);
    }

    ContentFile withRowId(ContentFile file) {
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
