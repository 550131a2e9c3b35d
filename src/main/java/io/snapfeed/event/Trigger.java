package io.snapfeed.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the triggers topic: one whole commit that a job may have to act on. A webhook with a
 * {@code min-interval} sends several merged into one.
 *
 * @param sequence of the commit's {@code end_of_commit} record. With the table's name, it
 *     identifies the trigger
 * @param firstSequence the same, unless triggers were merged: then that of the first
 * @param previousSequence of the table's trigger before this one; null for its first
 * @param dataChanged whether readers of main may now see other rows. False for a drop
 * @param gap whether the feed missed some of the table's history, and has now caught up
 * @param reset whether the difference is not known, so that a job must read the whole table
 * @param appendOnly whether the rows changed, and Iceberg's incremental read from {@code
 *     baseSnapshotId} to {@code snapshotId} gives the whole change
 * @param baseSnapshotId where main stood before; null for nowhere
 * @param snapshotId where main stands; null for nowhere
 * @param changes of the commit's data-changing events on main, in order: at most {@link
 *     #MAX_CHANGES} of them
 * @param changeCount how many such events there are
 * @param counts summed over those events
 * @param partitions summed likewise: at most {@link #MAX_PARTITIONS} of them
 * @param totals what main holds; null after a drop, or if the feed has not counted it
 * @param changedAtMs by the writer's clock
 * @param observedAtMs when the feed saw it
 * @param engine with the job and the user, what the summary of the last changing snapshot claims
 */
public record Trigger(
    int formatVersion,
    String table,
    @Nullable String tableUuid,
    long sequence,
    long firstSequence,
    @Nullable Long previousSequence,
    String metadataLocation,
    boolean dataChanged,
    boolean schemaChanged,
    boolean dropped,
    boolean gap,
    boolean reset,
    boolean appendOnly,
    @Nullable Long baseSnapshotId,
    @Nullable Long snapshotId,
    List<Change> changes,
    long changeCount,
    Counts counts,
    Partitions partitions,
    @Nullable Totals totals,
    long changedAtMs,
    long observedAtMs,
    @Nullable String engine,
    @Nullable String job,
    @Nullable String user) {
  public static final int MAX_CHANGES = 100;
  public static final int MAX_PARTITIONS = 100;
}
