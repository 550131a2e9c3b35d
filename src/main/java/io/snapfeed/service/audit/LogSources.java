package io.snapfeed.service.audit;

import io.snapfeed.archive.Archive;
import io.snapfeed.archive.ArchiveWitnesses;
import io.snapfeed.archive.ArchivedTable;
import io.snapfeed.archive.JoinCheck;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.kafka.topics.KafkaTableLog;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LogSource;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.TableLog;
import io.snapfeed.replay.source.Witness;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The copies of the log that one command reads: the archive, the topic or both. */
public final class LogSources implements AutoCloseable {
  private final Settings settings;
  private final Optional<FeedEnds> feed;
  private final Optional<ObjectStore> store;
  private final boolean archiveRequired;
  private final Consumer<StoredRecord> progress;
  private final List<KafkaTableLog> topics = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private @Nullable ArchiveWitnesses archiveWitnesses;

  /**
   * Opens nothing yet.
   *
   * @param feed empty to read the archive alone
   * @param archiveRequired false to read the topic alone until the first pass has made the archive
   * @param progress sees every record that is read
   */
  public LogSources(
      Settings settings,
      Optional<FeedEnds> feed,
      boolean archiveRequired,
      Consumer<StoredRecord> progress) {
    this.settings = settings;
    this.feed = feed;
    this.archiveRequired = archiveRequired || feed.isEmpty();
    this.progress = progress;
    this.store = ArchiveSettings.store(settings, ArchiveSettings.LOCATION);
  }

  public Settings settings() {
    return settings;
  }

  /** Empty if the archive is read alone. */
  Optional<FeedEnds> feed() {
    if (feed.isPresent()) {
      KafkaSettings.requireBroker(settings);
    }
    return feed;
  }

  Optional<Archive> archive() {
    return archiveRequired ? store.map(Archive::open) : store.flatMap(Archive::find);
  }

  Consumer<StoredRecord> progress() {
    return progress;
  }

  /** A table's history, through its renames. It is good until the next one is asked for. */
  public TableHistory history(String table, RecordDecoder decoder, Damage damage) {
    return history(table, decoder, damage, name -> true);
  }

  /** The same, but it neither reads nor mentions any other name than those that are shown. */
  public TableHistory history(
      String table, RecordDecoder decoder, Damage damage, Predicate<String> shown) {
    closeTopics();
    LogSource source =
        new LogSource() {
          @Override
          public TableLog log(String name) {
            if (!shows(name)) {
              throw new IllegalStateException("The log of " + name + " may not be read here.");
            }
            return open(name, damage);
          }

          @Override
          public boolean shows(String name) {
            return shown.test(name);
          }

          @Override
          public List<String> namesNear(String name) {
            return LogSources.this.namesNear(name, shown);
          }
        };
    return new TableHistory(source, table, decoder, damage);
  }

  /** A table's records. They can be read until the next table's are asked for. */
  public TableLog log(String table) {
    closeTopics();
    return open(table, Damage.REFUSED);
  }

  /** An answer's own notes, and what it was read from if that may be behind. */
  public List<String> notes(List<String> own) {
    return Stream.concat(own.stream(), notes.stream()).toList();
  }

  List<String> namesNear(String table) {
    return namesNear(table, name -> true);
  }

  private List<String> namesNear(String table, Predicate<String> shown) {
    Set<String> known = new HashSet<>();
    feed().ifPresent(ends -> known.addAll(ends.all().keySet()));
    archive().ifPresent(archive -> known.addAll(archive.names()));
    known.removeIf(shown.negate());
    return TableArgument.nearest(table, known);
  }

  @Override
  public void close() {
    closeTopics();
    store.ifPresent(ObjectStore::close);
  }

  /** The witnesses are heard before the records are listed, since the log may be growing. */
  private TableLog open(String table, Damage damage) {
    Optional<TableEnd> end = feed().flatMap(ends -> ends.of(table));
    Optional<Archive> archive = archive();
    List<Witness> witnesses = new ArrayList<>();
    end.ifPresent(known -> witnesses.add(known.last()));
    archive.ifPresent(present -> witnesses.addAll(witnessesOf(present).of(table)));
    Optional<ArchivedTable> archived = archive.map(present -> present.table(table));
    if (feed.isEmpty()) {
      notes.add("Read from the archive alone. Add --kafka for any newer records.");
      return new Watched(archived.orElseThrow(), witnesses, archived);
    } else if (end.isEmpty()) {
      notes.add(
          "No cursor or status of %s could be read, so a changed last record or lost newest records would go unnoticed."
              .formatted(table));
    }
    if (archive.isEmpty() && store.isPresent()) {
      notes.add("There is no archive at archive.location yet, so this is from the topic alone.");
    }
    KafkaTableLog topic =
        new KafkaTableLog(
            feed.get().kafka(), table, end.map(known -> known.last().sequence()).orElse(0L));
    topics.add(topic);
    if (archived.isEmpty()) {
      return new Watched(topic, witnesses, archived);
    }
    new JoinCheck(archived.get(), topic, new AnyFormatDecoder())
        .run(end.map(TableEnd::last), damage);
    return new Watched(archived.get().continuedBy(topic), witnesses, archived);
  }

  private ArchiveWitnesses witnessesOf(Archive archive) {
    if (archiveWitnesses == null) {
      archiveWitnesses = new ArchiveWitnesses(archive);
      // Checkpoints are slow to list, and with the topic the cursor knows better.
      if (feed.isEmpty()) {
        archiveWitnesses.addNewest(archive.checkpoints());
      }
    }
    return archiveWitnesses;
  }

  private void closeTopics() {
    topics.forEach(KafkaTableLog::close);
    topics.clear();
  }

  private final class Watched implements TableLog {
    private final TableLog log;
    private final List<Witness> witnesses;
    private final Optional<ArchivedTable> archived;

    Watched(TableLog log, List<Witness> witnesses, Optional<ArchivedTable> archived) {
      this.log = log;
      this.witnesses = witnesses;
      this.archived = archived;
    }

    @Override
    public List<Witness> witnesses() {
      return witnesses;
    }

    /** A busy table's newest record on the topic is often newer than the cursor that was read. */
    @Override
    public void unconfirmed(long sequence) {
      if (archived.flatMap(copy -> copy.at(sequence)).isPresent()) {
        notes.add(
            "Nothing confirms record %d of %s: no record follows it, and no checkpoint or progress.json has its hash."
                .formatted(sequence, table()));
      }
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
      log.read(
          fromSequence,
          record -> {
            progress.accept(record);
            return reader.test(record);
          });
    }
  }
}
