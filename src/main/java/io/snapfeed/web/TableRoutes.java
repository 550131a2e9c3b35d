package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.views.TableRecord;
import io.snapfeed.views.ViewStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of tables, and one table's present state. Health is shown even without the views. */
record TableRoutes(VisibleTables visible, Duration staleAfter, Clock clock) {

  /** A row's place in an order. As a cursor it stays valid when tables come and go. */
  private record Place(long rank, String table) implements Comparable<Place> {
    static Place of(TableRow row, TableSort sort) {
      return new Place(sort.rankOf(row), row.table());
    }

    static Place parse(String cursor) {
      String[] fields = new String(Base64.getUrlDecoder().decode(cursor), UTF_8).split(" ", 2);
      return new Place(Long.parseLong(fields[0]), fields.length > 1 ? fields[1] : "");
    }

    String cursor() {
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString((rank + " " + table).getBytes(UTF_8));
    }

    @Override
    public int compareTo(Place other) {
      return rank != other.rank ? Long.compare(rank, other.rank) : table.compareTo(other.table);
    }
  }

  private record TablePage(
      List<TableRow> tables,
      @Nullable String nextCursor,
      int total,
      Map<Health, Integer> healthCounts,
      List<String> notices) {}

  private record TableDetail(
      String table,
      Health health,
      @Nullable Long lagMs,
      @Nullable TableStatus status,
      @Nullable TableRecord state,
      @Nullable DataHealth dataHealth,
      @JsonUnwrapped PastNames past,
      ViewStore.State views,
      List<String> notices) {}

  void list(Exchange exchange) throws IOException {
    Parameters parameters = exchange.parameters();
    Optional<Search> search = Search.of(parameters);
    Optional<Health> health = parameters.choice("health", Health.class);
    TableSort sort = parameters.choice("sort", TableSort.class).orElse(TableSort.NAME);
    Optional<Place> after =
        parameters.parsed("cursor", "the next_cursor of an earlier page", Place::parse);
    int limit = parameters.limit(100, 1000);
    List<String> notices = notices();

    Map<Health, Integer> counts = new EnumMap<>(Health.class);
    NavigableMap<Place, TableRow> rows = new TreeMap<>();
    visible
        .names()
        .filter(table -> search.map(words -> words.finds(table)).orElse(true))
        .map(this::row)
        .forEach(
            row -> {
              counts.merge(row.health(), 1, Integer::sum);
              if (health.orElse(row.health()) == row.health()) {
                rows.put(Place.of(row, sort), row);
              }
            });
    Collection<TableRow> rest =
        after.map(place -> rows.tailMap(place, false)).orElse(rows).values();
    List<TableRow> page = rest.stream().limit(limit).toList();
    String next = rest.size() > limit ? Place.of(page.get(limit - 1), sort).cursor() : null;
    exchange.json(new TablePage(page, next, rows.size(), counts, notices));
  }

  void show(Exchange exchange) throws IOException {
    String table = known(exchange);
    TableRow row = row(table);
    ViewStore.State views = visible.viewsState();
    TableRecord state = views == ViewStore.State.RUNNING ? visible.state(table).orElse(null) : null;
    PastNames past = state == null ? PastNames.UNKNOWN : PastNames.of(state, visible);
    List<String> notices =
        Stream.concat(
                notices().stream(),
                past.names().stream().map(PastNames.Name::table).distinct().flatMap(this::breakIn))
            .toList();
    exchange.json(
        new TableDetail(
            table,
            row.health(),
            row.lagMs(),
            visible.status(table),
            state,
            row.dataHealth(),
            past,
            views,
            notices));
  }

  /** The table that the request names, which the feed must know. */
  String known(Exchange exchange) {
    String table = exchange.parameters().required("table");
    if (visible.status(table) != null || visible.summary(table) != null) {
      return table;
    }
    Optional<String> unavailable = visible.whyViewsUnavailable();
    // A dropped table may be in the views alone.
    if (unavailable.isPresent()
        && (visible.viewsState() != ViewStore.State.OFF
            || visible.whyStatusesBehind().isPresent())) {
      throw new RetryLaterException(unavailable.get());
    }
    throw HttpFailure.notFound(
        "The feed knows no table " + table + ". Check the name against the list of tables.");
  }

  private TableRow row(String table) {
    return TableRow.of(
        table,
        visible.status(table),
        visible.summary(table),
        visible.dataHealth(table),
        clock.millis(),
        staleAfter);
  }

  private List<String> notices() {
    return Stream.of(visible.whyViewsUnavailable(), visible.whyStatusesBehind())
        .flatMap(Optional::stream)
        .toList();
  }

  private Stream<String> breakIn(String table) {
    return visible.history().caveats(table).breaks().stream()
        .limit(1)
        .map(broken -> broken.describe(table));
  }
}
