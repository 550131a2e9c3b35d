package io.snapfeed.history;

import io.snapfeed.event.SnapshotPointer;
import org.jspecify.annotations.Nullable;

/** Asks for the difference between the live files of two snapshots. Null stands for no files. */
public record SnapshotPair(@Nullable SnapshotPointer base, @Nullable SnapshotPointer target) {}
