package io.snapfeed.web;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.StatusBoard;
import io.snapfeed.views.ViewStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The read-only API, as {@code openapi.yaml} describes it.
 *
 * @param staleAfter how old a table's status may be before its owner counts as silent
 * @param maxFiles the most files that a table may have for time travel
 */
public record Api(
    ViewStore views,
    StatusBoard board,
    EventFiles eventFiles,
    TableLogs logs,
    RecordDecoder decoder,
    JobLinks links,
    Duration staleAfter,
    long maxFiles,
    MemoryPool memory,
    Clock clock) {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final String TABLE = "/api/tables/{table}";

  public List<Route> routes() {
    TableRoutes tables = new TableRoutes(views, board, staleAfter, clock);
    HistoryRoutes history = new HistoryRoutes(views, tables, links);
    CommitRoutes commits = new CommitRoutes(history, eventFiles);
    ReplayRoutes replays = new ReplayRoutes(tables, logs);
    RequestLimit queries = new RequestLimit("queries", 4, 32, PATIENCE);
    RequestLimit reads = new RequestLimit("reads of the log", 2, 12, PATIENCE);
    RequestLimit replaying = new RequestLimit("replays", 2, 6, PATIENCE);
    RequestLimit streams = new RequestLimit("live streams", 48, 0, Duration.ZERO);
    return List.of(
        paged("/api/tables", queries.around(tables::list), "search", "health", "sort"),
        Route.get(TABLE, queries.around(tables::show)),
        paged(
            TABLE + "/events",
            queries.around(history::events),
            "ref",
            "kind",
            "from",
            "to",
            "after"),
        Route.get(TABLE + "/events/{sequence}", queries.around(history::event)),
        paged(TABLE + "/events/{sequence}/files", reads.around(commits::files)),
        Route.get(TABLE + "/events/{sequence}/partitions", reads.around(commits::partitions)),
        paged(TABLE + "/trend", queries.around(history::trend), "ref", "from", "to", "after"),
        paged(
            TABLE + "/files",
            replaying.around(budgeted(replays::files)),
            "ref",
            "snapshot",
            "sequence",
            "time",
            "download"),
        paged(
            TABLE + "/diff",
            replaying.around(budgeted(replays::diff)),
            "from_ref",
            "from_snapshot",
            "from_sequence",
            "from_time",
            "to_ref",
            "to_snapshot",
            "to_sequence",
            "to_time",
            "download"),
        Route.get(
            "/api/stream",
            streams.around(exchange -> EventStream.serve(exchange, views, links)),
            "table"),
        Route.get("/api/openapi.json", queries.around(OpenApi::serve)));
  }

  /** A route whose answer comes in pages. */
  private static Route paged(String path, Route.Endpoint endpoint, String... parameters) {
    Stream<String> all = Stream.concat(Stream.of(parameters), Stream.of("limit", "cursor"));
    return Route.get(path, endpoint, all.toArray(String[]::new));
  }

  private interface ReplayEndpoint {
    void serve(Exchange exchange, ReplayBudget budget) throws IOException;
  }

  /** The files stay on the heap until the answer has been sent. */
  private Route.Endpoint budgeted(ReplayEndpoint endpoint) {
    return exchange -> {
      try (ReplayBudget budget = new ReplayBudget(decoder, maxFiles, memory)) {
        endpoint.serve(exchange, budget);
      }
    };
  }
}
