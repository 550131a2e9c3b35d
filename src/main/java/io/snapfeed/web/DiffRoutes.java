package io.snapfeed.web;

import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.Counts;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.replay.Difference;
import io.snapfeed.replay.FileRow;
import io.snapfeed.web.TableLogs.Noted;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The difference between two points, in files, partitions and columns. Each request replays the
 * log.
 */
record DiffRoutes(TableRoutes tables, TableLogs logs, DownloadSpool spool) {
  private static final ListPage FIRST_PARTITIONS = new ListPage(Optional.empty(), 500);

  private record DiffPage(
      PointView from,
      PointView to,
      Counts counts,
      List<ColumnChange> columns,
      Partitions partitions,
      int partitionCount,
      @Nullable String nextPartitionsCursor,
      List<FileRow> files,
      @Nullable String nextCursor,
      int total) {}

  private record PartitionPage(
      List<PartitionChange> partitions, @Nullable String nextCursor, int total) {}

  private record ColumnPage(List<ColumnChange> columns, @Nullable String nextCursor, int total) {}

  /** A request and its difference. */
  private record Compared(
      String table,
      Optional<Download> download,
      ListPage page,
      Difference difference,
      List<String> notes) {

    @Nullable String nextCursor(ListPage after, List<?> all) {
      return after.nextCursor(
          all, AskedPoint.pin(table, difference.from()), AskedPoint.pin(table, difference.to()));
    }
  }

  Reply files(Exchange exchange, ReplayBudget budget) {
    FileFilter filter = FileFilter.of(exchange.parameters());
    Compared compared = compare(exchange, budget);
    Difference difference = compared.difference();
    List<FileRow> rows = filter.select(FileRow.of(difference.files()));
    List<PartitionChange> partitions = difference.partitions();
    String morePartitions = compared.nextCursor(FIRST_PARTITIONS, partitions);
    return reply(
        compared,
        "",
        Sheet.FILES,
        rows,
        (page, next) ->
            new DiffPage(
                PointView.of(compared.table(), difference.from(), List.of()),
                PointView.of(compared.table(), difference.to(), compared.notes()),
                difference.counts(),
                difference.columns(),
                new Partitions(FIRST_PARTITIONS.cut(partitions), morePartitions != null),
                partitions.size(),
                morePartitions,
                page,
                next,
                rows.size()));
  }

  Reply partitions(Exchange exchange, ReplayBudget budget) {
    Compared compared = compare(exchange, budget);
    List<PartitionChange> all = compared.difference().partitions();
    return reply(
        compared,
        "-partitions",
        Sheet.PARTITIONS,
        all,
        (page, next) -> new PartitionPage(page, next, all.size()));
  }

  Reply columns(Exchange exchange, ReplayBudget budget) {
    Compared compared = compare(exchange, budget);
    List<ColumnChange> all = compared.difference().columns();
    return reply(
        compared,
        "-columns",
        Sheet.COLUMNS,
        all,
        (page, next) -> new ColumnPage(page, next, all.size()));
  }

  /** Makes the answer from a page's items and the next cursor. */
  private interface Answer<T> {
    Object of(List<T> page, @Nullable String nextCursor);
  }

  private <T> Reply reply(
      Compared compared, String suffix, Sheet<T> sheet, List<T> all, Answer<T> answer) {
    Difference difference = compared.difference();
    String name =
        "%s-diff-%d-%d%s"
            .formatted(
                compared.table(), difference.from().sequence(), difference.to().sequence(), suffix);
    return compared
        .download()
        .map(download -> download.prepare(spool, name, sheet, all::forEach))
        .orElseGet(
            () ->
                Reply.json(
                    answer.of(
                        compared.page().cut(all), compared.nextCursor(compared.page(), all))));
  }

  private Compared compare(Exchange exchange, ReplayBudget budget) {
    String table = tables.known(exchange);
    Parameters parameters = exchange.parameters();
    Optional<Download> download = Download.of(parameters);
    ListPage page = ListPage.of(parameters, 2);
    if (AskedPoint.names("from_").allMatch(name -> parameters.text(name).isEmpty())) {
      throw HttpFailure.badRequest(
          "Say where the difference starts, with from_snapshot, from_sequence, from_time or"
              + " from_ref.");
    }
    AskedPoint from = AskedPoint.of(parameters, "from_", page.pinned(0));
    AskedPoint to = AskedPoint.of(parameters, "to_", page.pinned(1));

    Supplier<Noted<Difference>> replay =
        () -> logs.read(table, budget, history -> history.difference(from.point(), to.point()));
    Noted<Difference> read = to.offeringNearest(table, () -> from.offeringNearest(table, replay));
    List<String> notes =
        Stream.concat(read.answer().twoTablesNote().stream(), read.notes().stream()).toList();
    return new Compared(table, download, page, read.answer(), notes);
  }
}
