package io.snapfeed.service.audit;

import io.snapfeed.archive.Archive;
import io.snapfeed.archive.ArchivedTable;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.KafkaTableLog;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The copies of the log that one command reads: the archive, the topic or both. */
public final class LogSources implements AutoCloseable {
  private final Settings settings;
  private final Optional<KafkaAccess> kafka;
  private final Optional<ObjectStore> store;
  private final Consumer<StoredRecord> progress;
  private @Nullable KafkaTableLog topic;

  /** The oldest record, if a read asked for an older one; otherwise 0. */
  private long firstStored;

  /** The listener sees every record that is read. */
  public LogSources(
      Settings settings, Optional<KafkaAccess> kafka, Consumer<StoredRecord> progress) {
    this.progress = progress;
    this.settings = settings;
    this.kafka = kafka;
    this.store = ArchiveSettings.store(settings, ArchiveSettings.LOCATION);
  }

  Settings settings() {
    return settings;
  }

  /** Empty if the archive is read alone. */
  Optional<KafkaAccess> kafka() {
    if (kafka.isPresent()) {
      KafkaSettings.requireBroker(settings);
    }
    return kafka;
  }

  Optional<Archive> archive() {
    return store.map(Archive::open);
  }

  Consumer<StoredRecord> progress() {
    return progress;
  }

  /** The history of a table as the user names it. It is good until the next one is asked for. */
  public TableHistory history(String argument) {
    return new TableHistory(log(TableArgument.name(argument)), new AnyFormatDecoder());
  }

  /** A table's records. They can be read until the next table's are asked for. */
  public TableLog log(String table) {
    closeTopic();
    topic = kafka().map(access -> new KafkaTableLog(access, table)).orElse(null);
    Optional<ArchivedTable> archived = archive().map(archive -> archive.table(table));
    if (topic == null) {
      return new Watched(archived.orElseThrow());
    }
    return new Watched(archived.isEmpty() ? topic : archived.get().continuedBy(topic));
  }

  /** The answer's own notes, and what it was read from if that may be behind. */
  public List<String> notes(ResolvedPoint position) {
    return Stream.concat(position.notes().stream(), endNote()).toList();
  }

  /** What a listing of events that was just read may lack at either end. */
  public List<String> notesOnEnds() {
    Stream<String> start =
        firstStored == 0
            ? Stream.empty()
            : Stream.of(
                "The records before "
                    + firstStored
                    + " are gone. Pass --archive for older history.");
    return Stream.concat(start, endNote()).toList();
  }

  private Stream<String> endNote() {
    return kafka.isEmpty()
        ? Stream.of("Read from the archive alone. Add --kafka for any newer records.")
        : Stream.empty();
  }

  @Override
  public void close() {
    closeTopic();
    store.ifPresent(ObjectStore::close);
  }

  private void closeTopic() {
    if (topic != null) {
      topic.close();
    }
  }

  private final class Watched implements TableLog {
    private final TableLog log;

    Watched(TableLog log) {
      this.log = log;
    }

    @Override
    public String table() {
      return log.table();
    }

    @Override
    public List<Landmark> landmarks() {
      return log.landmarks();
    }

    @Override
    public void read(long fromSequence, Predicate<StoredRecord> reader) {
      AtomicBoolean first = new AtomicBoolean(true);
      log.read(
          fromSequence,
          record -> {
            if (first.getAndSet(false) && record.sequence() > fromSequence) {
              firstStored = record.sequence();
            }
            progress.accept(record);
            return reader.test(record);
          });
    }
  }
}
