package io.snapfeed.views;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import org.jspecify.annotations.Nullable;

/**
 * The event that took main to where it stands, as a {@link TableRecord} stores it.
 *
 * @param changedAtMs when main moved; for a baseline, when its snapshot was made
 */
@StoredFormat
public record LastCommit(
    long sequence,
    @Nullable Long snapshotId,
    @Nullable Change change,
    boolean dataChanged,
    long changedAtMs,
    Counts counts) {}
