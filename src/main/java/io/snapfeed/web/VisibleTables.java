package io.snapfeed.web;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import io.snapfeed.views.Renames;
import io.snapfeed.views.Stay;
import io.snapfeed.views.TableRecord;
import io.snapfeed.views.ViewStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this instance knows about the tables that one request may see. Routes get at the views and
 * the boards only through this, so to them the other tables do not exist.
 */
final class VisibleTables {
  // The real reasons quote failures, which may name any table. Even a table's own error may be that
  // of a listing of its whole catalog.
  private static final String NO_VIEWS =
      "The views are not running on this instance, so it has no history to show. Try again shortly,"
          + " or ask its operator.";
  private static final String FAILED =
      "The feed's last attempt at this table failed. Its operator can see why.";
  private static final String NO_STATUSES =
      "The tables' health may be missing or old. Try again shortly, or ask this instance's"
          + " operator.";

  private final Access access;
  private final ViewStore views;
  private final TopicBoard<TableStatus> statuses;
  private final TopicBoard<TableHealth> health;

  VisibleTables(
      Access access,
      ViewStore views,
      TopicBoard<TableStatus> statuses,
      TopicBoard<TableHealth> health) {
    this.access = access;
    this.views = views;
    this.statuses = statuses;
    this.health = health;
  }

  /** The tables that have a status or are in the views, in any order. */
  Stream<String> names() {
    return Stream.concat(views.summaries().keySet().stream(), statuses.byTable().keySet().stream())
        .distinct()
        .filter(access::shows);
  }

  @Nullable TableStatus status(String table) {
    TableStatus status = find(statuses.byTable(), table);
    return status == null || status.error() == null || access.isFull()
        ? status
        : new TableStatus(
            status.table(),
            status.state(),
            status.sequence(),
            status.metadataLocation(),
            status.checkedThroughMs(),
            status.lastChangeMs(),
            status.owner(),
            status.shard(),
            FAILED,
            status.failingSinceMs(),
            status.historyExpiresAtMs(),
            status.reportedAtMs());
  }

  @Nullable TableHealth dataHealth(String table) {
    return find(health.byTable(), table);
  }

  /** As in {@link ViewStore#summaries}. */
  @Nullable TableRecord summary(String table) {
    return find(views.summaries(), table);
  }

  Optional<TableRecord> state(String table) {
    return access.shows(table) ? fromViews(() -> views.state(table)) : Optional.empty();
  }

  History history() {
    return fromViews(views::history).limitedTo(access::shows);
  }

  /**
   * All names that the event's table had before, also those that the request may not see. The
   * columns that they hid must stay hidden. Never show the result.
   */
  List<String> formerNamesForColumnRules(CommitRecord event) {
    Renames renames = new Renames(fromViews(views::history));
    return renames.before(renames.stayAt(event.table(), event.sequence()).renamedFrom()).stream()
        .map(Stay::table)
        .toList();
  }

  /** Tells the listener of these tables' events, until the result is run. */
  Runnable listen(ViewStore.Listener listener) {
    ViewStore.Listener filtered =
        new ViewStore.Listener() {
          @Override
          public void arrived(String table, long sequence) {
            if (access.shows(table)) {
              listener.arrived(table, sequence);
            }
          }

          @Override
          public void interrupted() {
            listener.interrupted();
          }
        };
    return fromViews(
        () -> {
          views.addListener(filtered);
          return () -> views.removeListener(filtered);
        });
  }

  ViewStore.State viewsState() {
    return views.availability();
  }

  Optional<String> whyViewsUnavailable() {
    return views.whyUnavailable().map(why -> access.isFull() ? why : NO_VIEWS);
  }

  Optional<String> whyStatusesBehind() {
    return statuses.whyBehind().map(why -> access.isFull() ? why : NO_STATUSES);
  }

  private <T> @Nullable T find(Map<String, T> byTable, String table) {
    return access.shows(table) ? byTable.get(table) : null;
  }

  private <T> T fromViews(Supplier<T> query) {
    try {
      return query.get();
    } catch (RetryLaterException e) {
      throw access.isFull() ? e : new RetryLaterException(NO_VIEWS);
    }
  }
}
