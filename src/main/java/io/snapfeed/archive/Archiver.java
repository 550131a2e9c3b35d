package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.FeedLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings an archive, its checkpoints or both up to the log's end. Several may run at once. */
public record Archiver(FeedLog log, RecordDecoder decoder) {
  /**
   * What one pass did.
   *
   * @param records those that this pass wrote, and not another
   * @param checkpoint the series' newest, whoever wrote it; null without a signer or without any
   *     table
   * @param faults the tables that could not be followed to their end
   */
  public record Pass(
      int tables,
      long records,
      long segments,
      @Nullable Checkpoint checkpoint,
      List<Fault> faults) {}

  /**
   * Copies what is new, and then signs for it. The archive gets a copy of checkpoints that are kept
   * elsewhere.
   */
  public Pass archive(Archive archive, WriterSchemas schemas, Optional<Signer> signer) {
    try (SegmentWriter writer = new SegmentWriter(archive, schemas)) {
      ChainFollower follower =
          new ChainFollower(log, decoder, Optional.of(writer), archive.progress());
      ArchiveProgress progress = follower.follow(archive::save);
      Optional<Checkpoint> checkpoint = signer.flatMap(present -> present.sign(progress));
      signer.ifPresent(present -> present.series().copyTo(archive.checkpoints()));
      return new Pass(
          progress.tables().size(),
          writer.recordsWritten(),
          writer.segmentsWritten(),
          checkpoint.orElse(null),
          follower.faults());
    }
  }

  /** Signs for what is new since the last checkpoint, without keeping the records. */
  public Pass checkpoint(Signer signer) {
    ArchiveProgress start =
        signer.series().newest().map(Checkpoint::progress).orElse(ArchiveProgress.NONE);
    ChainFollower follower = new ChainFollower(log, decoder, Optional.empty(), start);
    ArchiveProgress progress = follower.follow(partial -> {});
    return new Pass(
        progress.tables().size(), 0, 0, signer.sign(progress).orElse(null), follower.faults());
  }
}
