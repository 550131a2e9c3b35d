package io.snapfeed.web;

import io.snapfeed.event.Totals;
import io.snapfeed.replay.FileRow;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.files.LazyList;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import io.snapfeed.views.Renames;
import io.snapfeed.web.TableLogs.Noted;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Time travel. Each request replays the log. */
record ReplayRoutes(TableRoutes tables, TableLogs logs, DownloadSpool spool) {

  private record StatePage(
      PointView at, Totals totals, List<FileRow> files, @Nullable String nextCursor, int total) {}

  Reply files(Exchange exchange, ReplayBudget budget) {
    String table = tables.known(exchange);
    Parameters parameters = exchange.parameters();
    Optional<Download> download = Download.of(parameters);
    FileFilter filter = FileFilter.of(parameters);
    ListPage page = ListPage.of(parameters, 1);
    AskedPoint asked = AskedPoint.of(parameters, "", page.pinned(0));

    Noted<ReplayedTable> read =
        asked.offeringNearest(
            table, () -> logs.read(table, budget, history -> history.stateAt(asked.point())));
    ReplayedTable state = read.answer();
    List<FileRow> rows =
        filter.select(
            new LazyList<>(
                state.files().size(), index -> new FileRow("live", state.files().get(index))));
    if (download.isPresent()) {
      String name = state.position().table() + "-at-" + state.position().sequence();
      return download.get().prepare(spool, name, Sheet.FILES, rows::forEach);
    }
    return Reply.json(
        new StatePage(
            PointView.of(table, state.position(), read.notes()),
            state.totals(),
            page.cut(rows),
            page.nextCursor(rows, AskedPoint.pin(table, state.position())),
            rows.size()));
  }

  /**
   * The point at which the log has the files of an event's snapshot. A sequence names it even where
   * a writer uses ids twice. Inside a gap no ref is certain, but a snapshot that survived is.
   */
  Reply pointOf(CommitRecord event, History views, ReplayBudget budget) {
    Long id = event.snapshotId();
    if (id == null || event.aborted()) {
      throw new HttpFailure(409, "This event leads to no snapshot. Choose one that does.");
    }
    boolean idIsOwn = !new Renames(views).isIdReused(event, id);
    Noted<ResolvedPoint> read =
        logs.read(event.table(), budget, history -> find(history, event, id, idIsOwn));
    return Reply.json(PointView.of(event.table(), read.answer(), read.notes()));
  }

  private static ResolvedPoint find(
      TableHistory history, CommitRecord event, long id, boolean idIsOwn) {
    if (event.ref() != null) {
      try {
        return history.resolveWithFiles(new Point.Sequence(event.ref(), event.sequence()));
      } catch (NoAnswerException e) {
        if (!idIsOwn) {
          throw e;
        }
      }
    } else if (!idIsOwn) {
      throw new HttpFailure(
          409,
          "This snapshot cannot be asked for: no branch or tag held it, and a later snapshot has"
              + " the same id.");
    }
    return history.resolveWithFiles(new Point.Snapshot(id));
  }
}
