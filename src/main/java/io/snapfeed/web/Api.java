package io.snapfeed.web;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.ViewStore;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The read-only API, as {@code openapi.yaml} describes it. Readers may use all of it, since each
 * request is answered by handlers that are made for it and know only its tables.
 *
 * @param logs opens the logs of the tables that an access shows, and no others
 * @param staleAfter how old a table's status may be before its owner counts as silent
 * @param maxFiles the most files that a table may have for time travel
 * @param scratch where downloads wait for their readers
 */
public record Api(
    ViewStore views,
    TopicBoard<TableStatus> board,
    TopicBoard<TableHealth> healthBoard,
    EventFiles eventFiles,
    Function<Access, TableLogs> logs,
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
    DownloadSpool spool = new DownloadSpool(scratch, MAX_SPOOLED_BYTES);
    RequestLimit queries = new RequestLimit("queries", 4, 32, PATIENCE);
    RequestLimit reads = new RequestLimit("reads of the log", 2, 12, PATIENCE);
    RequestLimit scans = new RequestLimit("reads of rows", 2, 6, PATIENCE);
    ReplayLimits replaying =
        new ReplayLimits(() -> new ReplayBudget(decoder, maxFiles, memory), PATIENCE);
    RequestLimit streams = new RequestLimit("live streams", 48, 0, Duration.ZERO);
    Route.Endpoint eventFilesPage = reads.around(exchange -> commits(exchange).files(exchange));
    Route.Endpoint eventFilesDownload =
        replaying.inTurnOf(
            new RequestLimit("downloads of events", 1, 4, PATIENCE),
            exchange -> commits(exchange).download(exchange, spool));
    return Stream.of(
            paged(
                "/api/tables",
                queries.around(exchange -> tables(exchange).list(exchange)),
                "search",
                "health",
                "sort"),
            Route.get(TABLE, queries.around(exchange -> tables(exchange).show(exchange))),
            paged(
                TABLE + "/events",
                queries.around(exchange -> history(exchange).events(exchange)),
                "ref",
                "kind",
                "from",
                "to",
                "after"),
            Route.get(
                TABLE + "/events/{sequence}",
                queries.around(exchange -> history(exchange).event(exchange))),
            listing(
                TABLE + "/events/{sequence}/files",
                exchange ->
                    (Download.isAskedFor(exchange) ? eventFilesDownload : eventFilesPage)
                        .serve(exchange),
                "search",
                "action",
                "content"),
            Route.get(
                TABLE + "/events/{sequence}/point",
                replaying.around(
                    (exchange, budget) ->
                        replays(exchange, spool)
                            .pointOf(
                                commits(exchange).soundEntry(exchange).commit(),
                                visible(exchange).history(),
                                budget))),
            Route.get(
                TABLE + "/events/{sequence}/partitions",
                reads.around(exchange -> commits(exchange).partitions(exchange))),
            paged(
                TABLE + "/events/{sequence}/rows",
                scans.around(exchange -> rows(exchange).rows(exchange))),
            paged(
                TABLE + "/trend",
                queries.around(exchange -> history(exchange).trend(exchange)),
                "ref",
                "from",
                "to",
                "after"),
            paged(
                TABLE + "/refs",
                queries.around(exchange -> history(exchange).refs(exchange)),
                "after"),
            Route.get(
                TABLE + "/totals",
                queries.around(exchange -> history(exchange).totals(exchange)),
                "ref",
                "time",
                "after",
                "cursor"),
            listing(
                TABLE + "/files",
                replaying.around(
                    (exchange, budget) -> replays(exchange, spool).files(exchange, budget)),
                with(AskedPoint.names(""), "search", "content")),
            difference(
                "",
                replaying.around(
                    (exchange, budget) -> diffs(exchange, spool).files(exchange, budget)),
                "search",
                "action",
                "content"),
            difference(
                "/partitions",
                replaying.around(
                    (exchange, budget) -> diffs(exchange, spool).partitions(exchange, budget))),
            difference(
                "/columns",
                replaying.around(
                    (exchange, budget) -> diffs(exchange, spool).columns(exchange, budget))),
            Route.get(
                "/api/stream",
                streams.around(exchange -> EventStream.serve(exchange, visible(exchange), links)),
                "table"),
            Route.get("/api/openapi.json", queries.around(OpenApi::serve)))
        .map(Route::forReaders)
        .toList();
  }

  private VisibleTables visible(Exchange exchange) {
    return new VisibleTables(exchange.access(), views, board, healthBoard);
  }

  private TableRoutes tables(Exchange exchange) {
    return new TableRoutes(visible(exchange), staleAfter, clock);
  }

  private HistoryRoutes history(Exchange exchange) {
    return new HistoryRoutes(visible(exchange), tables(exchange), links);
  }

  private CommitRoutes commits(Exchange exchange) {
    return new CommitRoutes(
        history(exchange), new EventRecords(eventFiles, logs.apply(exchange.access()), decoder));
  }

  private RowRoutes rows(Exchange exchange) {
    return new RowRoutes(visible(exchange), commits(exchange), eventRows);
  }

  private ReplayRoutes replays(Exchange exchange, DownloadSpool spool) {
    return new ReplayRoutes(tables(exchange), logs.apply(exchange.access()), spool);
  }

  private DiffRoutes diffs(Exchange exchange, DownloadSpool spool) {
    return new DiffRoutes(tables(exchange), logs.apply(exchange.access()), spool);
  }

  /** A route whose answer comes in pages. */
  private static Route paged(String path, Route.Endpoint endpoint, String... parameters) {
    return Route.get(path, endpoint, with(Stream.of(parameters), "limit", "cursor"));
  }

  /** A route whose answer comes in pages, or whole as a download. */
  private static Route listing(String path, Route.Endpoint endpoint, String... parameters) {
    return paged(path, endpoint, with(Stream.of(parameters), "download", "name"));
  }

  /** A listing of what differs between two points. */
  private static Route difference(String list, Route.Endpoint endpoint, String... parameters) {
    Stream<String> points = Stream.concat(AskedPoint.names("from_"), AskedPoint.names("to_"));
    return listing(TABLE + "/diff" + list, endpoint, with(points, parameters));
  }

  private static String[] with(Stream<String> parameters, String... more) {
    return Stream.concat(parameters, Stream.of(more)).toArray(String[]::new);
  }
}
