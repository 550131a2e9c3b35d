package io.snapfeed.rows.format;

import io.snapfeed.event.Change;
import io.snapfeed.event.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code source} of every change of one commit says, but for its position.
 *
 * @param identifier the table's name in the events topic
 * @param snapshotId where main stands; null for an empty or dropped table
 * @param sequence of the commit's {@code end_of_commit} record; null where no log is read
 * @param changedAtMs when the table changed, by the writer's clock
 */
public record ChangeSource(
    String identifier,
    @Nullable Long snapshotId,
    @Nullable Long sequence,
    int schemaId,
    Change change,
    long changedAtMs) {
  public static final String CONNECTOR = "snapfeed";

  /**
   * Debezium's {@code db}, {@code schema} and {@code table}. A table without a catalog has an empty
   * catalog, and is named by its last two folders.
   */
  public TableName name() {
    return TableName.parse(identifier)
        .orElseGet(
            () -> {
              List<String> folders = List.of(("/" + identifier).split("/", -1));
              int last = folders.size() - 1;
              return new TableName("", folders.subList(last - 1, last), folders.get(last));
            });
  }
}
