package io.snapfeed.web;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Change;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefType;
import io.snapfeed.views.Caveats;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.HistoryEntry;
import io.snapfeed.views.Renames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's events, trend and refs, newest first, from the views' store. */
record HistoryRoutes(VisibleTables visible, TableRoutes tables, JobLinks links) {
  /** A page of large events ends early, after about this much. */
  private static final int PAGE_BYTES = 1 << 20;

  private enum Kind {
    ALL,
    /** New snapshots and moves of refs. */
    SNAPSHOTS,
    /** Everything else. */
    METADATA,
    /** Each snapshot once, and what interrupts their ancestry. */
    LINEAGE,
    /** The same, and each rollback or jump of a branch. */
    GRAPH;

    boolean includes(HistoryEntry entry, boolean firstSight) {
      EventType type = entry.commit().type();
      boolean snapshot = entry.moved() || firstSight;
      boolean interruption =
          type == EventType.HISTORY_GAP
              || type == EventType.TABLE_DROPPED
              || entry.missingRecords() > 0;
      return switch (this) {
        case ALL -> true;
        case SNAPSHOTS -> snapshot || interruption;
        case METADATA -> !snapshot;
        case LINEAGE -> firstSight || interruption;
        case GRAPH -> firstSight || interruption || isSidestep(entry.commit());
      };
    }

    private static boolean isSidestep(CommitRecord event) {
      return event.refType() == RefType.BRANCH
          && event.snapshotId() != null
          && (event.change() == Change.ROLLBACK
              || (event.change() == Change.JUMP && event.baseSnapshotId() != null));
    }
  }

  /** The times that a request asks for, both included. */
  private record Range(long from, long to) {
    static Range of(Parameters parameters) {
      long from = parameters.time("from").orElse(Long.MIN_VALUE);
      long to = parameters.time("to").orElse(Long.MAX_VALUE);
      if (from > to) {
        throw HttpFailure.badRequest("The range ends before it starts. Swap from and to.");
      }
      return new Range(from, to);
    }

    boolean holds(HistoryEntry entry) {
      return from <= entry.commit().changedAtMs() && entry.commit().changedAtMs() <= to;
    }
  }

  private record EventPage(
      List<EventView> events, @Nullable String nextCursor, Caveats.@Nullable Cut cut) {}

  private record Trend(
      String ref,
      List<TrendPoint> points,
      @Nullable String nextCursor,
      Caveats.@Nullable Cut cut) {}

  /** A branch or tag at the last event that placed it. */
  private record SeenRef(String name, @Nullable RefType type, long sequence) {}

  private record RefPage(List<SeenRef> refs, @Nullable String nextCursor) {}

  void events(Exchange exchange) throws IOException {
    Parameters parameters = exchange.parameters();
    Kind kind = parameters.choice("kind", Kind.class).orElse(Kind.ALL);
    Optional<String> ref = parameters.text("ref");
    Range range = Range.of(parameters);
    int limit = parameters.limit(100, 1000);
    List<HistoryEntry> page = new ArrayList<>();
    AtomicInteger bytes = new AtomicInteger();
    String next =
        scan(
            exchange,
            entry ->
                range.holds(entry)
                    && kind.includes(entry, isFirstSight(entry))
                    && ref.map(name -> concerns(entry.commit(), name)).orElse(true),
            (entry, size) ->
                page.size() < limit && bytes.getAndAdd(size) < PAGE_BYTES && page.add(entry));
    exchange.json(
        new EventPage(EventView.of(page, visible.history(), links), next, caveats(exchange).cut()));
  }

  void event(Exchange exchange) throws IOException {
    exchange.json(EventView.of(entry(exchange), visible.history(), links));
  }

  void trend(Exchange exchange) throws IOException {
    String ref = exchange.parameters().text("ref").orElse(Ref.MAIN);
    int limit = exchange.parameters().limit(1000, 10_000);
    List<TrendPoint> points = new ArrayList<>();
    Range range = Range.of(exchange.parameters());
    Caveats known = caveats(exchange);
    String next =
        scan(
            exchange,
            entry ->
                range.holds(entry)
                    && ref.equals(entry.commit().ref())
                    && (entry.moved() || isFirstSight(entry)),
            (entry, size) ->
                points.size() < limit
                    && points.add(TrendPoint.of(entry, visible.history(), known)));
    exchange.json(new Trend(ref, points, next, caveats(exchange).cut()));
  }

  /** The point of a ref's trend that held at a time. */
  void totals(Exchange exchange) throws IOException {
    Parameters parameters = exchange.parameters();
    HeldPoint held =
        new HeldPoint(
            parameters.text("ref").orElse(Ref.MAIN),
            parameters.time("time").orElse(Long.MAX_VALUE));
    exchange.json(
        held.find(
            visible.history(), tables.known(exchange), after(parameters), before(parameters)));
  }

  /** Every branch and tag that the table has or had. A later page may name one again. */
  void refs(Exchange exchange) throws IOException {
    int limit = exchange.parameters().limit(100, 1000);
    Set<String> seen = new HashSet<>();
    List<SeenRef> page = new ArrayList<>();
    String next =
        scan(
            exchange,
            entry ->
                entry.commit().ref() != null
                    && entry.commit().snapshotId() != null
                    && !entry.commit().aborted()
                    && seen.add(entry.commit().ref()),
            (entry, size) -> page.size() < limit && page.add(seenRef(entry.commit())));
    exchange.json(new RefPage(page, next));
  }

  /** The event that the request's path names. */
  HistoryEntry entry(Exchange exchange) {
    String table = tables.known(exchange);
    long sequence = exchange.parameters().number("sequence", 1, Long.MAX_VALUE).orElseThrow();
    Optional<HistoryEntry> entry = visible.history().entry(table, sequence);
    if (entry.isPresent()) {
      return entry.get();
    }
    Caveats.Cut cut = caveats(exchange).cut();
    throw HttpFailure.notFound(
        "The views hold no event of %s at sequence %s.".formatted(table, sequence)
            + (cut == null || cut.sequence() < sequence
                ? ""
                : " views.retention has removed those up to %s; `snapfeed log` reads the log itself."
                    .formatted(cut.sequence())));
  }

  /** Ask after reading the entries, so that any which were removed meanwhile are accounted for. */
  Caveats caveats(Exchange exchange) {
    return visible.history().caveats(exchange.parameters().required("table"));
  }

  private boolean isFirstSight(HistoryEntry entry) {
    return new Renames(visible.history()).isFirstSight(entry);
  }

  /**
   * Offers the page the wanted entries among the request's sequences, and returns the next cursor.
   */
  private @Nullable String scan(
      Exchange exchange, Predicate<HistoryEntry> wanted, BiPredicate<HistoryEntry, Integer> page) {
    Parameters parameters = exchange.parameters();
    String table = tables.known(exchange);
    // Writers' clocks skew, so an entry that is too old does not end the scan.
    OptionalLong next =
        visible
            .history()
            .scan(
                table,
                after(parameters),
                before(parameters),
                (entry, size) -> !wanted.test(entry) || page.test(entry, size));
    return next.isPresent() ? Long.toString(next.getAsLong()) : null;
  }

  /** What changes the whole table concerns each of its refs; a staged snapshot concerns none. */
  private static boolean concerns(CommitRecord commit, String ref) {
    return ref.equals(commit.ref())
        || commit.type() == EventType.TABLE_DROPPED
        || (commit.ref() == null && commit.type() != EventType.SNAPSHOT_COMMITTED);
  }

  private static SeenRef seenRef(CommitRecord event) {
    return new SeenRef(requireNonNull(event.ref()), event.refType(), event.sequence());
  }

  private static long after(Parameters parameters) {
    return parameters.number("after", 0, Long.MAX_VALUE).orElse(0L);
  }

  private static long before(Parameters parameters) {
    return parameters.number("cursor", 1, Long.MAX_VALUE).orElse(Long.MAX_VALUE);
  }
}
