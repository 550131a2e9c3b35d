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
import org.jspecify.annotations.Nullable;

/**
 * The net change from one point to another. A file that came and went in between is not in it.
 *
 * @param files ordered by path, and made on demand like those of a {@link ReplayedTable}
 * @param partitions every partition that gained or lost a file
 * @param columns empty too if the log lacks either schema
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
    List<PartitionChange> partitions = List.copyOf(sums.values());
    Counts counts =
        new Counts(
            partitions.stream().map(PartitionChange::added).reduce(Totals.ZERO, Totals::plus),
            partitions.stream().map(PartitionChange::removed).reduce(Totals.ZERO, Totals::plus),
            files.updated().size());
    List<ColumnChange> columns =
        from.schema() == null || to.schema() == null
            ? List.of()
            : ColumnChange.between(from.schema(), to.schema());
    return new Difference(from, to, files, counts, partitions, columns);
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
