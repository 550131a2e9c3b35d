package io.snapfeed.service.audit;

import io.snapfeed.archive.Archive;
import io.snapfeed.archive.Archiver;
import io.snapfeed.archive.Checkpoint;
import io.snapfeed.archive.CheckpointSeries;
import io.snapfeed.archive.Signer;
import io.snapfeed.archive.SigningKey;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.UsageException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.KafkaFeedLog;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.service.Units;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The archiving and signing that the settings ask for, ready to be run again and again. */
public final class ArchiveJob implements AutoCloseable {
  private final KafkaAccess kafka;
  private final FeedEnds ends;
  private final Clock clock;
  private final RecordDecoder decoder;
  private final WriterSchemas schemas;
  private final Optional<SigningKey> key;
  private final Optional<ObjectStore> archiveStore;
  private final Optional<ObjectStore> checkpointStore;
  private @Nullable Archive archive;

  /** Checks the settings and reads the key, but reaches neither Kafka nor a store. */
  public ArchiveJob(Settings settings, Clock clock) {
    this.kafka = KafkaSettings.access(settings);
    check(settings);
    this.ends = new FeedEnds(kafka);
    this.clock = clock;
    this.decoder = new AnyFormatDecoder();
    this.schemas = FormatSettings.writerSchemas(settings);
    this.key = settings.find(ArchiveSettings.KEY).map(SigningKey::load);
    this.archiveStore = ArchiveSettings.store(settings, ArchiveSettings.LOCATION);
    this.checkpointStore = ArchiveSettings.store(settings, ArchiveSettings.CHECKPOINTS);
  }

  /** Refuses wrong settings and an unreadable key, without opening a store. */
  public static void check(Settings settings) {
    if (settings.isGiven(ArchiveSettings.CHECKPOINTS) && !settings.isGiven(ArchiveSettings.KEY)) {
      throw new UsageException(
          "Checkpoints need a key: set checkpoint.key. `snapfeed keygen` makes one.");
    } else if (!settings.isGiven(ArchiveSettings.LOCATION)
        && !settings.isGiven(ArchiveSettings.CHECKPOINTS)) {
      throw new UsageException(
          "There is nowhere to write: set archive.location, or checkpoint.location for checkpoints"
              + " alone.");
    }
    settings.find(ArchiveSettings.KEY).ifPresent(SigningKey::load);
    ArchiveSettings.checkAccess(settings);
  }

  public static boolean isAskedFor(Settings settings) {
    return Stream.of(ArchiveSettings.LOCATION, ArchiveSettings.CHECKPOINTS, ArchiveSettings.KEY)
        .anyMatch(settings::isGiven);
  }

  /** Brings everything up to the topic's end. The listener sees each record that is read. */
  public Archiver.Pass run(Consumer<StoredRecord> listener) {
    try (KafkaFeedLog log = new KafkaFeedLog(kafka, listener);
        KafkaContact feed = new KafkaContact(ends)) {
      if (log.partitions().isEmpty()) {
        throw new RetryLaterException(
            "The topic %s does not exist on Kafka at %s. Check --kafka and topic.prefix."
                .formatted(kafka.topics().events(), kafka.bootstrapServers()));
      }
      Archiver archiver = new Archiver(log, decoder, feed);
      if (archiveStore.isEmpty()) {
        return archiver.checkpoint(
            new Signer(
                new CheckpointSeries(checkpointStore.orElseThrow()), key.orElseThrow(), clock));
      } else if (archive == null) {
        archive = Archive.create(archiveStore.get());
      }
      CheckpointSeries series =
          checkpointStore.map(CheckpointSeries::new).orElse(archive.checkpoints());
      return archiver.archive(
          archive, schemas, key.map(present -> new Signer(series, present, clock)));
    }
  }

  /** What a pass did, in a sentence or two. */
  public String describe(Archiver.Pass pass) {
    String archived =
        archiveStore
            .map(
                store ->
                    "Archived %s in %s to %s, which holds %s."
                        .formatted(
                            Units.count(pass.records(), "new record"),
                            Units.count(pass.segments(), "segment"),
                            store.locate(""),
                            Units.count(pass.tables(), "table")))
            .orElse("Read the log of " + Units.count(pass.tables(), "table") + ".");
    Checkpoint checkpoint = pass.checkpoint();
    return checkpoint == null
        ? archived
        : archived + " Checkpoint " + checkpoint.number() + " has the hash " + checkpoint.hash();
  }

  /** Fails if the pass left a table behind, or if records are lost. */
  public static void requireSound(Archiver.Pass pass) {
    if (!pass.faults().isEmpty()) {
      throw new CorruptLogException(
          pass.faults().stream()
              .map(Fault::toString)
              .collect(Collectors.joining("\n", "The log of some tables is broken:\n", "")));
    }
  }

  @Override
  public void close() {
    archiveStore.ifPresent(ObjectStore::close);
    checkpointStore.ifPresent(ObjectStore::close);
  }
}
