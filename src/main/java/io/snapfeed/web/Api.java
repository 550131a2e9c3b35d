package io.snapfeed.web;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.ViewStore;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The read-only API, as {@code openapi.yaml} describes it.
 *
 * @param staleAfter how old a table's status may be before its owner counts as silent
 * @param maxFiles the most files that a table may have for time travel
 * @param scratch where downloads wait for their readers
 */
public record Api(
    ViewStore views,
    TopicBoard<TableStatus> board,
    EventFiles eventFiles,
    TableLogs logs,
    EventRows eventRows,
    RecordDecoder decoder,
    JobLinks links,
    Duration staleAfter,
    long maxFiles,
    MemoryPool memory,
    Path scratch,
    Clock clock) {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final long MAX_SPOOLED_BYTES = 1L << 30;
  private static final String TABLE = "/api/tables/{table}";

  public List<Route> routes() {
    TableRoutes tables = new TableRoutes(views, board, staleAfter, clock);
    HistoryRoutes history = new HistoryRoutes(views, tables, links);
    CommitRoutes commits = new CommitRoutes(history, eventFiles);
    RowRoutes rows = new RowRoutes(views, commits, eventRows);
    ReplayRoutes replays =
        new ReplayRoutes(tables, logs, new DownloadSpool(scratch, MAX_SPOOLED_BYTES));
    RequestLimit queries = new RequestLimit("queries", 4, 32, PATIENCE);
    RequestLimit reads = new RequestLimit("reads of the log", 2, 12, PATIENCE);
    RequestLimit scans = new RequestLimit("reads of rows", 2, 6, PATIENCE);
    ReplayLimits replaying =
        new ReplayLimits(() -> new ReplayBudget(decoder, maxFiles, memory), PATIENCE);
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
        paged(TABLE + "/events/{sequence}/rows", scans.around(rows::rows)),
        paged(TABLE + "/trend", queries.around(history::trend), "ref", "from", "to", "after"),
        paged(
            TABLE + "/files",
            replaying.around(replays::files),
            "ref",
            "snapshot",
            "sequence",
            "time",
            "download"),
        paged(
            TABLE + "/diff",
            replaying.around(replays::diff),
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
}
