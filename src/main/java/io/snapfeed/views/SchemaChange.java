package io.snapfeed.views;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.ColumnChange;
import java.util.List;

/**
 * How a snapshot's schema differs from that of the snapshot before it, as a {@link HistoryEntry}
 * stores it.
 *
 * @param columns empty also if the log does not hold one of the two schemas, which {@code known}
 *     tells
 */
@StoredFormat
public record SchemaChange(
    int fromSchemaId, int toSchemaId, boolean known, List<ColumnChange> columns) {}
