package io.snapfeed.service;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Ref;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.kafka.follow.StageOptions;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.stage.RowMetrics;
import io.snapfeed.rows.stage.RowStage;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The row changes of a service. */
record RunningRows(StageRunner runner, RowStage stage) {
  private static final Logger LOG = LoggerFactory.getLogger(RunningRows.class);

  private static final long REFRESH_MS = 2_000;

  /** They have connections of their own to the catalogs, so that no poll waits for them. */
  static RunningRows start(Service service, Function<SourceContext, List<TableSource>> opener) {
    Settings settings = service.settings();
    RowMetrics metrics =
        new RowMetrics(service.metrics(), service.clock(), settings.get(FeedSettings.TABLE_LABELS));
    List<TableSource> sources = opener.apply(TableSources.context(settings, RequestMeter.NONE));
    sources.forEach(service::own);
    RowDiffer differ =
        service.own(
            MemoryBudget.rowDiffer(
                settings,
                service.data().folder("scratch"),
                settings.get(RowSettings.CACHE_SIZE),
                metrics::read));
    metrics.watchCache(differ::cachedBytes);
    RowStage stage =
        new RowStage(
            RowSettings.options(settings),
            service.kafka(),
            sources,
            (table, sequence) -> inventory(service, table, sequence),
            differ,
            metrics,
            service.clock());
    StageOptions options =
        RowSettings.stage(settings, service.data().instanceName(), MemoryBudget.pool().heapBytes());
    StageRunner runner =
        service.own(
            new StageRunner(
                service.kafka(), options, stage, service.clock(), service.startedAtMs()));
    ScheduledExecutorService timer = Threads.timer("row-gauges");
    service.own(timer::shutdownNow);
    Runnable refresh = () -> metrics.refresh(runner.statuses(), runner.obstacle().isPresent());
    var unused = timer.scheduleWithFixedDelay(refresh, 0, REFRESH_MS, TimeUnit.MILLISECONDS);
    return new RunningRows(runner, stage);
  }

  /**
   * Waits until every table has the rows of the events that are published now, and fails if one
   * cannot.
   */
  void awaitCaughtUp(BooleanSupplier isStopped) {
    if (new StageWait(runner, stage.clock(), isStopped).untilCaughtUp()) {
      LOG.info("Caught up on the rows of {}", Units.count(runner.statuses().size(), "table"));
    }
  }

  private static Optional<List<ContentFile>> inventory(
      Service service, String table, long sequence) {
    try {
      return Optional.of(
          ConsoleWiring.logs(service)
              .read(
                  table,
                  new AnyFormatDecoder(),
                  history -> history.stateAt(new Point.Sequence(Ref.MAIN, sequence)).files())
              .answer());
    } catch (NoAnswerException e) {
      return Optional.empty();
    }
  }
}
