package io.snapfeed.replay;

import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Totals;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The net change from one point to another. A file that came and went in between is not in it.
 *
 * @param files ordered by path, and made on demand like those of a {@link ReplayedTable}
 * @param partitions every partition that gained or lost a file, in {@link PartitionOrder}
 * @param columns matched by name if these are two tables. Empty too if the log lacks either schema
 */
public record Difference(
    ResolvedPoint from,
    ResolvedPoint to,
    FileLists files,
    Counts counts,
    List<PartitionChange> partitions,
    List<ColumnChange> columns) {

  static Difference of(ResolvedPoint from, ResolvedPoint to, FileLists files) {
    Map<PartitionKey, PartitionChange> sums = new LinkedHashMap<>();
    files.added().forEach(file -> add(sums, file, Totals.of(file), Totals.ZERO));
    files.removed().forEach(file -> add(sums, file, Totals.ZERO, Totals.of(file)));
    List<PartitionChange> partitions = PartitionOrder.sorted(sums.values());
    Counts counts =
        new Counts(
            partitions.stream().map(PartitionChange::added).reduce(Totals.ZERO, Totals::plus),
            partitions.stream().map(PartitionChange::removed).reduce(Totals.ZERO, Totals::plus),
            files.updated().size());
    return new Difference(from, to, files, counts, partitions, columnsBetween(from, to));
  }

  /** Says that the points are of two tables, if they are or may be. */
  public Optional<String> twoTablesNote() {
    if (isOneTable(from, to)) {
      return Optional.empty();
    }
    return Optional.of(
        (from.tableUuid() == null || to.tableUuid() == null
                ? "One point has no table UUID, so these may be"
                : "These are")
            + " two tables that had the same name in turn. Their columns are matched by name.");
  }

  private static boolean isOneTable(ResolvedPoint from, ResolvedPoint to) {
    return Objects.equals(from.tableUuid(), to.tableUuid());
  }

  private static List<ColumnChange> columnsBetween(ResolvedPoint from, ResolvedPoint to) {
    if (from.schema() == null || to.schema() == null) {
      return List.of();
    }
    return isOneTable(from, to)
        ? ColumnChange.between(from.schema(), to.schema())
        : ColumnsByName.between(from.schema(), to.schema());
  }

  private record PartitionKey(int specId, Map<String, @Nullable String> partition) {}

  private static void add(
      Map<PartitionKey, PartitionChange> sums, ContentFile file, Totals added, Totals removed) {
    sums.merge(
        new PartitionKey(file.specId(), file.partition()),
        new PartitionChange(file.specId(), file.partition(), added, removed),
        (sum, more) ->
            new PartitionChange(
                sum.specId(),
                sum.partition(),
                sum.added().plus(added),
                sum.removed().plus(removed)));
  }
}
