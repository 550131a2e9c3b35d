package io.snapfeed.archive;

import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.AvroSchema;
import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.replay.source.Landmark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gathers records into segments. Where a segment is there already, from a run that crashed or from
 * another instance, it checks that the bytes agree and goes on after that segment's end, so there
 * is never a hole or an overlap.
 */
final class SegmentWriter implements AutoCloseable {
  private static final int SEGMENT_BYTES = 16 << 20;
  private static final int BUFFER_BYTES = 32 << 20;
  private static final int UPLOADS_AT_ONCE = 4;

  private final Archive archive;
  private final WriterSchemas schemas;
  private final Set<SchemaId> storedSchemas = new HashSet<>();
  private final Map<String, TableBuffer> tables = new HashMap<>();
  private final ExecutorService uploads = Threads.pool("upload", UPLOADS_AT_ONCE);
  private final AtomicLong segmentsWritten = new AtomicLong();
  private final AtomicLong recordsWritten = new AtomicLong();
  private long buffered;

  SegmentWriter(Archive archive, WriterSchemas schemas) {
    this.archive = archive;
    this.schemas = schemas;
  }

  long segmentsWritten() {
    return segmentsWritten.get();
  }

  long recordsWritten() {
    return recordsWritten.get();
  }

  /** The table's last record that is stored already, whatever the note of progress says. */
  Optional<ChainHead> lastStored(String table) {
    return archive.table(table).head();
  }

  void add(FeedRecord record, byte[] value) {
    if (value.length > Segment.MAX_RECORD_BYTES) {
      throw new ActionRequiredException(
          "Cannot archive record %d of %s: it is larger than the limit of %d bytes."
              .formatted(record.sequence(), record.table(), Segment.MAX_RECORD_BYTES));
    }
    SchemaId.of(value).filter(storedSchemas::add).ifPresent(this::storeSchema);
    TableBuffer table = tables.computeIfAbsent(record.table(), TableBuffer::new);
    table.add(record, value);
    buffered += value.length;
    if (table.bytes >= SEGMENT_BYTES || table.values.size() == Segment.MAX_RECORDS) {
      buffered -= table.bytes;
      table.store();
    } else if (buffered >= BUFFER_BYTES) {
      storeAll();
    }
  }

  /**
   * Stores all that was added, and returns where those tables now end, which another writer may
   * have taken further.
   */
  Map<String, ChainHead> flush() {
    storeAll();
    Map<String, ChainHead> heads = new HashMap<>();
    tables.forEach((name, table) -> heads.put(name, requireNonNull(table.stored)));
    tables.clear();
    return heads;
  }

  @Override
  public void close() {
    uploads.shutdownNow();
  }

  private void storeAll() {
    Threads.join(
        CompletableFuture.allOf(
            tables.values().stream()
                .map(table -> CompletableFuture.runAsync(table::store, uploads))
                .toArray(CompletableFuture<?>[]::new)));
    buffered = 0;
  }

  /** An unknown schema is no reason to stop: this release's own reads those records too. */
  private void storeSchema(SchemaId id) {
    schemas
        .find(id)
        .ifPresentOrElse(
            text -> archive.storeSchema(id.toString(), text),
            () -> archive.storeSchema(AvroSchema.id().toString(), AvroSchema.text()));
  }

  /** One table's records that are not stored yet. */
  private final class TableBuffer {
    private final String table;
    private final TableFolder folder;
    private final List<byte[]> values = new ArrayList<>();
    private final List<Landmark> landmarks = new ArrayList<>();
    private long nextSequence;
    private long bytes;
    private @Nullable ChainHead stored;

    TableBuffer(String table) {
      this.table = table;
      this.folder = archive.folder(table);
    }

    void add(FeedRecord record, byte[] value) {
      long sequence = record.sequence();
      if (stored != null && sequence <= stored.sequence()) {
        if (sequence == stored.sequence() && !stored.equals(ChainHead.of(sequence, value))) {
          throw disagreement(sequence, archive.location());
        }
        return;
      }
      Envelope envelope = record.envelope();
      if (record.part().first() && Landmark.marks(envelope.type(), envelope.refName())) {
        landmarks.add(new Landmark(sequence, envelope.changedAtMs(), envelope.observedAtMs()));
      }
      values.add(value);
      nextSequence = sequence + 1;
      bytes += value.length;
    }

    void store() {
      landmarks.forEach(folder::mark);
      landmarks.clear();
      while (!values.isEmpty()) {
        Segment segment = new Segment(table, nextSequence - values.size(), values);
        if (folder.create(segment)) {
          segmentsWritten.incrementAndGet();
          recordsWritten.addAndGet(values.size());
        } else {
          segment = adopt(segment.firstSequence());
        }
        stored = segment.head();
        values.subList(0, Math.min(values.size(), segment.values().size())).clear();
      }
      bytes = 0;
    }

    private Segment adopt(long firstSequence) {
      Segment theirs = folder.read(firstSequence);
      for (int i = 0; i < Math.min(values.size(), theirs.values().size()); i++) {
        if (!Arrays.equals(values.get(i), theirs.values().get(i))) {
          throw disagreement(firstSequence + i, folder.locate(firstSequence));
        }
      }
      return theirs;
    }

    private CorruptLogException disagreement(long sequence, String location) {
      return new CorruptLogException(
          "Cannot archive %s: record %d on the topic differs from its copy in %s. Run `snapfeed verify`. Two feeds cannot share one archive.location, and a feed that was started again with new topics needs a new archive."
              .formatted(table, sequence, location));
    }
  }
}
