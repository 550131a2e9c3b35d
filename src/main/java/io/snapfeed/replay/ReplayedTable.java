package io.snapfeed.replay;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Totals;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table at one point.
 *
 * @param files the live data and delete files, ordered by path and offset. The list makes each file
 *     when asked for it, so page through it and do not copy it
 * @param snapshot without its summary and manifests; null if the log does not describe it
 * @param hints those that hold for this point; null if the log has none
 * @param retypedColumns those that had another type when some file was logged, so that their bounds
 *     may be misspelled
 */
public record ReplayedTable(
    ResolvedPoint position,
    Totals totals,
    List<ContentFile> files,
    @Nullable SnapshotInfo snapshot,
    @Nullable RestoreHints hints,
    Set<Integer> retypedColumns) {}
