package io.snapfeed.iceberg.write;

import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.Set;

/**
 * All of a new table but its files.
 *
 * @param widestSchema the description's schema, or an older one that also has the dropped columns
 *     which a partition spec or an equality delete needs
 * @param columnsWithoutBounds those whose logged statistics are not to be written
 */
public record TableDefinition(
    String uuid,
    TableDescription description,
    TableSchema widestSchema,
    int lastColumnId,
    int lastPartitionId,
    long nextRowId,
    Set<Integer> columnsWithoutBounds) {}
