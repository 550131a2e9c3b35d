package io.snapfeed.log;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FileLists;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How events change live files, however those are stored. They are a multiset, since a faulty table
 * may hold one file twice. The lists of an aborted event do not count: a reader either waits for an
 * event's last part, or no longer knows the files after one that is aborted.
 */
public final class FileFold {
  private FileFold() {}

  /** Whether the event's lists are the difference between its base and its snapshot. */
  public static boolean listsFiles(Envelope envelope) {
    return changesBranch(envelope) || envelope.type() == EventType.SNAPSHOT_COMMITTED;
  }

  /** Whether the event's lists fold into the files of its ref. */
  public static boolean changesBranch(Envelope envelope) {
    return envelope.ref() != null && envelope.followed();
  }

  /** Whether the event's lists are a whole inventory, so that earlier files are forgotten. */
  public static boolean startsAfresh(Envelope envelope) {
    return envelope.reset() || envelope.baseSnapshotId() == null;
  }

  /** Whether a reader that holds the files of this snapshot, or of none, can fold the event. */
  public static boolean appliesTo(Envelope envelope, @Nullable Long snapshotId) {
    return startsAfresh(envelope)
        || (snapshotId != null && snapshotId.equals(envelope.baseSnapshotId()));
  }

  /**
   * Turns lists into removals and then additions. An update is one of each.
   *
   * @param remove takes a file and the data sequence number with which it was live
   */
  public static void apply(
      FileLists lists, ObjLongConsumer<ContentFile> remove, Consumer<ContentFile> add) {
    lists.removed().forEach(file -> remove.accept(file, file.dataSequenceNumber()));
    for (ContentFile file : lists.updated()) {
      remove.accept(
          file, requireNonNullElse(file.previousDataSequenceNumber(), file.dataSequenceNumber()));
    }
    lists.updated().forEach(file -> add.accept(file.withPreviousDataSequenceNumber(null)));
    lists.added().forEach(add);
  }

  /**
   * Which copy of a file a removal takes: the oldest with its data sequence number, or else the
   * oldest.
   *
   * @param copies the indexes of the live copies, oldest first
   * @return empty if the file is not live
   */
  public static OptionalInt copyToRemove(
      IntStream copies, IntToLongFunction dataSequenceNumberAt, long dataSequenceNumber) {
    OptionalInt oldest = OptionalInt.empty();
    for (var rest = copies.iterator(); rest.hasNext(); ) {
      int copy = rest.nextInt();
      if (dataSequenceNumberAt.applyAsLong(copy) == dataSequenceNumber) {
        return OptionalInt.of(copy);
      }
      oldest = oldest.isPresent() ? oldest : OptionalInt.of(copy);
    }
    return oldest;
  }
}
