package io.snapfeed.rows.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Change;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.Operations;
import io.snapfeed.history.TableVersion;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two states of a table, of which either may be the table without rows.
 *
 * @param schema the one that the rows of both are shown in
 */
public record SnapshotRange(
    @Nullable SnapshotInfo from, @Nullable SnapshotInfo to, TableSchema schema) {

  /**
   * A range that ends where main stands has the current schema, as a query of the table has. Any
   * other has the later of its snapshots' schemas, as time travel has.
   */
  public static SnapshotRange of(
      TableVersion version, @Nullable SnapshotInfo from, @Nullable SnapshotInfo to) {
    SnapshotInfo head = version.head(Ref.MAIN);
    if (to == null || (head != null && head.pointer().sameAs(to.pointer()))) {
      return new SnapshotRange(from, to, version.description().schema());
    }
    return asWritten(version, from, to);
  }

  /** Has the later of its snapshots' schemas, so it stays the same whatever the table does next. */
  public static SnapshotRange asWritten(
      TableVersion version, @Nullable SnapshotInfo from, @Nullable SnapshotInfo to) {
    TableSchema schema =
        Stream.of(from, to)
            .filter(Objects::nonNull)
            .map(snapshot -> schemaOf(version, snapshot))
            .max(Comparator.comparingInt(TableSchema::schemaId))
            .orElse(version.description().schema());
    return new SnapshotRange(from, to, schema);
  }

  /** The writer's operation if the range is one commit, and a rollback if it takes one back. */
  public Change change() {
    if (from != null && to != null && Objects.equals(from.parentSnapshotId(), to.snapshotId())) {
      return Change.ROLLBACK;
    }
    boolean isCommit =
        to != null
            && Objects.equals(to.parentSnapshotId(), from == null ? null : from.snapshotId());
    return requireNonNullElse(
        isCommit ? Operations.changeOf(requireNonNull(to)) : null, Change.OVERWRITE);
  }

  /** The current one, if the table does not say. */
  static TableSchema schemaOf(TableVersion version, SnapshotInfo snapshot) {
    TableSchema own =
        snapshot.schemaId() == null ? null : version.schemas().get(snapshot.schemaId());
    return requireNonNullElse(own, version.description().schema());
  }
}
