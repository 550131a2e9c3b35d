package io.snapfeed.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What it takes, besides the files and the description, to make the table again. The ids are those
 * of the event's metadata version, so none that an earlier snapshot used is higher.
 *
 * @param lastPartitionId null where format v1 leaves it out
 * @param nextRowId null before format v3
 * @param droppedColumns the columns that only earlier schemas have, each as it last was. They are
 *     listed only beside a description
 * @param repeatedFiles how many of the snapshot's data files are live again only because one
 *     manifest is listed twice, by that list's counts. Queries read such a manifest once. Null if
 *     the event did not read the list
 */
public record RestoreHints(
    int lastColumnId,
    @Nullable Integer lastPartitionId,
    @Nullable Long nextRowId,
    List<Column> droppedColumns,
    @Nullable Long repeatedFiles) {

  public RestoreHints withDroppedColumns(List<Column> columns) {
    return new RestoreHints(lastColumnId, lastPartitionId, nextRowId, columns, repeatedFiles);
  }

  public RestoreHints withRepeatedFiles(@Nullable Long files) {
    return new RestoreHints(lastColumnId, lastPartitionId, nextRowId, droppedColumns, files);
  }
}
