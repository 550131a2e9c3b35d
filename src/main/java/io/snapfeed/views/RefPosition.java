package io.snapfeed.views;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.RefType;
import io.snapfeed.event.Retention;
import io.snapfeed.event.Totals;
import org.jspecify.annotations.Nullable;

/**
 * A branch or tag, and where it stands, as a {@link TableRecord} stores it.
 *
 * @param totals what its snapshot holds; null if the log never counted it
 */
@StoredFormat
public record RefPosition(
    String name, RefType type, Retention retention, long snapshotId, @Nullable Totals totals) {}
