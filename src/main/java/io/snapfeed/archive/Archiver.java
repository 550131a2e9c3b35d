package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.LostRecords;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings an archive, its checkpoints or both up to the log's end. Several may run at once. */
public record Archiver(FeedLog log, RecordDecoder decoder, FeedContact feed) {
  /**
   * What one pass did.
   *
   * @param records those that this pass wrote, and not another
   * @param checkpoint the series' newest, whoever wrote it; null without a signer or without any
   *     table
   * @param broken the tables that could not be followed to their end
   * @param lost the records that left the topic unread: before any pass, or without an archive
   *     before this one
   */
  public record Pass(
      int tables,
      long records,
      long segments,
      @Nullable Checkpoint checkpoint,
      List<Fault> broken,
      List<LostRecords> lost) {
    public List<Fault> faults() {
      return Stream.concat(broken.stream(), lost.stream().map(Pass::fault)).toList();
    }

    private static Fault fault(LostRecords lost) {
      return new Fault(
          lost.table(),
          lost.first(),
          lost.range()
              + " left the topic before archiving. Keep Kafka's retention well above"
              + " archive.interval.");
    }
  }

  public Archiver(FeedLog log, RecordDecoder decoder) {
    this(log, decoder, FeedContact.NONE);
  }

  /**
   * Copies what is new, and then signs for it. The archive gets a copy of checkpoints that are kept
   * elsewhere.
   */
  public Pass archive(Archive archive, WriterSchemas schemas, Optional<Signer> signer) {
    try (SegmentWriter writer = new SegmentWriter(archive, schemas)) {
      LogView view = LogView.of(log, archive.progress(), feed);
      new SameFeedCheck(archive, log, decoder).run(view);
      LossNotes notes = archive.losses();
      ChainFollower follower =
          new ChainFollower(log, decoder, Optional.of(writer), view, notes::add);
      ArchiveProgress progress = follower.follow(archive::save);
      Optional<Checkpoint> checkpoint =
          signer.flatMap(present -> present.sign(progress, view::hasEnded));
      signer.ifPresent(present -> present.series().copyTo(archive.checkpoints()));

      List<LostRecords> lost = stillMissing(notes.noted(), archive);
      Stream.concat(lost.stream(), follower.neverSeen().stream())
          .filter(records -> !view.hasEnded(records.table()) && !isRestated(records, archive))
          .forEach(records -> notes.askOnce(records, feed));
      return new Pass(
          progress.tables().size(),
          writer.recordsWritten(),
          writer.segmentsWritten(),
          checkpoint.orElse(null),
          follower.faults(),
          lost.stream().filter(records -> !notes.isAccepted(records)).toList());
    }
  }

  /** Signs for what is new since the last checkpoint, without keeping the records. */
  public Pass checkpoint(Signer signer) {
    ArchiveProgress start =
        signer.series().newest().map(SignedHeads::progress).orElse(ArchiveProgress.NONE);
    LogView view = LogView.of(log, start, feed);
    List<LostRecords> lost = new ArrayList<>();
    ChainFollower follower =
        new ChainFollower(
            log, decoder, Optional.empty(), view, (records, before) -> lost.add(records));
    ArchiveProgress progress = follower.follow(partial -> {});
    Checkpoint checkpoint = signer.sign(progress, view::hasEnded).orElse(null);
    Stream.concat(lost.stream(), follower.neverSeen().stream())
        .map(LostRecords::table)
        .filter(table -> !view.hasEnded(table))
        .forEach(feed::askForBaseline);
    return new Pass(progress.tables().size(), 0, 0, checkpoint, follower.faults(), lost);
  }

  /**
   * A hole at a log's end may have grown since it was first noted, and any may have been filled.
   */
  private static List<LostRecords> stillMissing(List<LostRecords> noted, Archive archive) {
    Map<LostRecords, LostRecords> byStart =
        new TreeMap<>(
            Comparator.comparing(LostRecords::table).thenComparingLong(LostRecords::first));
    for (LostRecords range : noted) {
      for (LostRecords lost : archive.table(range.table()).missing(range)) {
        byStart.merge(
            lost, lost, BinaryOperator.maxBy(Comparator.comparingLong(LostRecords::last)));
      }
    }
    return List.copyOf(byStart.values());
  }

  private static boolean isRestated(LostRecords lost, Archive archive) {
    return archive.table(lost.table()).landmarks().stream()
        .anyMatch(landmark -> landmark.sequence() > lost.last());
  }
}
