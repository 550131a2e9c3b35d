package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Totals;
import io.snapfeed.memory.MemoryPool;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The whole difference between two snapshots, read from storage and held until it is closed.
 *
 * <p>Its files have a fixed order, on which stored cursors rely: the removed ones as the base's
 * manifest list and manifests have them, then the added ones and then the updated ones as the
 * target's have them.
 */
public final class FileDiff implements AutoCloseable {
  /** The list that a file belongs in. */
  public enum Kind {
    REMOVED,
    ADDED,
    UPDATED
  }

  private final DiffSide base;
  private final DiffSide target;
  private final Matching matching;
  private final TallyCounter tally;
  private final Totals growth;
  private final ManifestDiff manifests;
  private final MemoryPool.Account memory;

  FileDiff(
      DiffSide base,
      DiffSide target,
      Matching matching,
      @Nullable TallyCounter counted,
      Totals growth,
      ManifestDiff manifests,
      MemoryPool.Account memory) {
    this.base = base;
    this.target = target;
    this.matching = matching;
    this.growth = growth;
    this.manifests = manifests;
    this.memory = memory;
    this.tally = requireNonNullElse(counted, new TallyCounter());
    if (counted == null) {
      forEach(tally::add);
    }
  }

  public void forEach(BiConsumer<Kind, ContentFile> visitor) {
    base.forEachFile(matching::isRemoved, (file, number) -> visitor.accept(Kind.REMOVED, file));
    target.forEachFile(matching::isAdded, (file, number) -> visitor.accept(Kind.ADDED, file));
    if (matching.hasUpdates()) {
      target.forEachFile(
          matching::isUpdated,
          (file, number) ->
              visitor.accept(
                  Kind.UPDATED,
                  file.withPreviousDataSequenceNumber(matching.previousSequence(number))));
    }
  }

  public Counts counts() {
    return tally.counts();
  }

  public Partitions partitions() {
    return tally.partitions();
  }

  /** The target's totals less the base's. */
  public Totals growth() {
    return growth;
  }

  /** The manifests that the target snapshot wrote. */
  public List<String> newManifests() {
    return manifests.written();
  }

  /** As in {@link io.snapfeed.event.RestoreHints}. */
  public @Nullable Long repeatedFiles() {
    return manifests.repeatedFiles();
  }

  /** Whether files that stay live have other row ids, which the lists do not show. */
  public boolean rowIdsDiffer() {
    return manifests.rowIdsDiffer() || matching.rowIdsDiffer();
  }

  @Override
  public void close() {
    memory.close();
    base.close();
    target.close();
  }
}
