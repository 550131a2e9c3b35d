package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.views.TableRecord;
import io.snapfeed.views.ViewStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of tables, and one table's present state. Health is shown even without the views. */
record TableRoutes(
    ViewStore views, TopicBoard<TableStatus> board, Duration staleAfter, Clock clock) {

  private enum Sort {
    NAME(row -> 0),
    @SuppressWarnings("EnumOrdinal") // Health is declared in this order.
    HEALTH(row -> row.health().ordinal()),
    LAG(row -> descending(row.lagMs())),
    LAST_COMMIT(
        row -> descending(row.lastCommit() == null ? null : row.lastCommit().changedAtMs())),
    SIZE(row -> descending(row.totals() == null ? null : row.totals().bytes()));

    @SuppressWarnings("ImmutableEnumChecker")
    private final ToLongFunction<TableRow> rank;

    Sort(ToLongFunction<TableRow> rank) {
      this.rank = rank;
    }

    Place placeOf(TableRow row) {
      return new Place(rank.applyAsLong(row), row.table());
    }

    private static long descending(@Nullable Long value) {
      return value == null ? Long.MAX_VALUE : -value;
    }
  }

  /** A row's place in an order. As a cursor it stays valid when tables come and go. */
  private record Place(long rank, String table) implements Comparable<Place> {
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
      @JsonUnwrapped PastNames past,
      List<String> notices) {}

  void list(Exchange exchange) throws IOException {
    Parameters parameters = exchange.parameters();
    Predicate<String> wanted =
        parameters.text("search").map(TableRoutes::search).orElse(table -> true);
    Optional<Health> health = parameters.choice("health", Health.class);
    Sort sort = parameters.choice("sort", Sort.class).orElse(Sort.NAME);
    Optional<Place> after =
        parameters.parsed("cursor", "the next_cursor of an earlier page", Place::parse);
    int limit = parameters.limit(100, 1000);
    List<String> notices = notices();

    Map<Health, Integer> counts = new EnumMap<>(Health.class);
    NavigableMap<Place, TableRow> rows = new TreeMap<>();
    Stream.concat(views.summaries().keySet().stream(), board.byTable().keySet().stream())
        .distinct()
        .filter(wanted)
        .map(this::row)
        .forEach(
            row -> {
              counts.merge(row.health(), 1, Integer::sum);
              if (health.orElse(row.health()) == row.health()) {
                rows.put(sort.placeOf(row), row);
              }
            });
    Collection<TableRow> rest =
        after.map(place -> rows.tailMap(place, false)).orElse(rows).values();
    List<TableRow> page = rest.stream().limit(limit).toList();
    String next = rest.size() > limit ? sort.placeOf(page.get(limit - 1)).cursor() : null;
    exchange.json(new TablePage(page, next, rows.size(), counts, notices));
  }

  void show(Exchange exchange) throws IOException {
    String table = known(exchange);
    TableRow row = row(table);
    TableRecord state = views.whyUnavailable().isEmpty() ? views.state(table).orElse(null) : null;
    PastNames past = state == null ? PastNames.UNKNOWN : PastNames.of(state, views);
    List<String> notices =
        Stream.concat(
                notices().stream(),
                past.names().stream().map(PastNames.Name::table).distinct().flatMap(this::breakIn))
            .toList();
    exchange.json(
        new TableDetail(
            table, row.health(), row.lagMs(), board.byTable().get(table), state, past, notices));
  }

  /** The table that the request names, which the feed must know. */
  String known(Exchange exchange) {
    String table = exchange.parameters().required("table");
    if (board.byTable().containsKey(table) || views.summaries().containsKey(table)) {
      return table;
    }
    Optional<String> unavailable = views.whyUnavailable();
    if (unavailable.isPresent() && board.whyBehind().isPresent()) {
      throw new RetryLaterException(unavailable.get());
    }
    throw HttpFailure.notFound(
        "The feed knows no table " + table + ". Check the name against the list of tables.");
  }

  private TableRow row(String table) {
    return TableRow.of(
        table,
        board.byTable().get(table),
        views.summaries().get(table),
        clock.millis(),
        staleAfter);
  }

  private List<String> notices() {
    return Stream.of(views.whyUnavailable(), board.whyBehind()).flatMap(Optional::stream).toList();
  }

  private Stream<String> breakIn(String table) {
    return views.history().caveats(table).breaks().stream()
        .limit(1)
        .map(broken -> broken.describe(table));
  }

  /** Every word must occur in the name, in any case; a word may hold wildcards. */
  private static Predicate<String> search(String words) {
    if (words.length() > 256) {
      throw HttpFailure.badRequest(
          "The search is longer than 256 characters. Search for a part of the name.");
    }
    List<Glob> globs =
        Stream.of(words.toLowerCase(Locale.ROOT).split("\\s+", -1))
            .map(word -> new Glob("*" + word + "*"))
            .toList();
    return table -> {
      String name = table.toLowerCase(Locale.ROOT);
      return globs.stream().allMatch(glob -> glob.matches(name));
    };
  }
}
