package io.snapfeed.rows.stage;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.TableSchema;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record of the row commits topic: a table's changes up to a position make a copy whole.
 *
 * @param tableUuid null once dropped, as are the metadata location and the schema id
 * @param sequence of the commit's {@code end_of_commit} record
 * @param position the table's last change so far, or 0
 * @param counts this commit's changes, by op
 * @param duplicateKeys how many of them have the key of an earlier one of this commit
 * @param topic where the table's changes are; null if it has never had one
 * @param schema null unless it differs from the last that was given
 */
@StoredFormat
public record RowCommit(
    String identifier,
    @Nullable String tableUuid,
    long sequence,
    @Nullable String metadataLocation,
    @Nullable Long snapshotId,
    @Nullable Integer schemaId,
    long position,
    Map<String, Long> counts,
    long duplicateKeys,
    long changedAtMs,
    @Nullable String topic,
    @Nullable TableSchema schema) {}
