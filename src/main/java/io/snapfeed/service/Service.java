package io.snapfeed.service;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.snapfeed.archive.Archiver;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.rows.stage.RowStage;
import io.snapfeed.service.audit.ArchiveJob;
import io.snapfeed.service.audit.ArchiveLoop;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.HttpSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.views.ViewStore;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The running product. The constructor takes what all parts share, one of the {@code start} methods
 * or {@link #runOnce} adds the parts, and closing stops them in the opposite order. No start waits
 * for Kafka or a catalog, which may be down.
 */
public final class Service implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);

  private final Settings settings;
  private final Clock clock;
  private final long startedAtMs;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Supplier<Optional<String>>> readiness = new CopyOnWriteArrayList<>();
  private final List<String> addresses = new CopyOnWriteArrayList<>();

  private final DataDirectory data;
  private final KafkaAccess kafka;
  private @Nullable ControlSender controls;
  private @Nullable TopicBoard<TableStatus> statusBoard;
  private volatile @Nullable RunningRows rows;
  private volatile @Nullable RunningStages stages;

  /** Takes the data directory, and starts the embedded broker if the settings name no Kafka. */
  public Service(Settings settings, Clock clock) {
    // Refuses wrong Kafka properties before anything is started.
    var unused = KafkaSettings.access(settings);
    this.clock = clock;
    this.startedAtMs = clock.millis();
    this.data = own(DataDirectory.open(settings.get(KafkaSettings.DATA_DIR)));
    this.settings =
        KafkaSettings.namesServers(settings)
            ? settings
            : settings.with(KafkaSettings.SERVERS_KEY, startBroker(settings));
    this.kafka = KafkaSettings.access(this.settings);
    new JvmMemoryMetrics().bindTo(metrics);
    new JvmThreadMetrics().bindTo(metrics);
    new ProcessorMetrics().bindTo(metrics);
    new UptimeMetrics().bindTo(metrics);
  }

  /** Refuses settings with which the service could not run. No catalog or broker is contacted. */
  public static void check(Settings settings) {
    TableSources.requireNamed(settings);
    SettingsCheck.run(settings);
    if (ArchiveJob.isAskedFor(settings)) {
      // Opening an archive on S3 makes the AWS SDK look for its region, which may fail.
      new ArchiveJob(settings, Clock.systemUTC()).close();
    }
  }

  /**
   * Starts all that {@code run} does: the feed, its stages, the archive, the console and wake-ups.
   */
  public Feed start() {
    return start(this::sources);
  }

  /** The same, with these sources in place of those that the settings name. */
  public Feed start(Function<SourceContext, List<TableSource>> sources) {
    RunningFeed feed = RunningFeed.start(this, sources, /* once= */ false);
    stages = new RunningStages(this, feed);
    if (ArchiveJob.isAskedFor(settings)) {
      own(
          new ArchiveLoop(
              own(new ArchiveJob(settings, clock)),
              settings.get(ArchiveSettings.INTERVAL),
              metrics,
              clock));
    }
    if (RowSettings.areOn(settings)) {
      rows = RunningRows.start(this, sources);
    }
    ConsoleWiring.serve(this, ConsoleWiring.startViews(this));
    WakeUpWiring.start(this);
    return feed.feed();
  }

  /** Starts the row changes alone, with the probes and metrics. */
  public void startRows() {
    if (settings.get(RowSettings.TABLES).isEmpty()) {
      throw new UsageException(
          "No table is selected for row changes. Name some tables, as in --set 'rows.tables=*'.");
    }
    RunningRows running = RunningRows.start(this, this::sources);
    rows = running;
    readyWhen(running.runner()::whyNotReady);
    ConsoleWiring.serveProbes(this);
  }

  /** The row changes, if they run in this process. */
  public Optional<StageRunner> rows() {
    return Optional.ofNullable(rows).map(RunningRows::runner);
  }

  /** The triggers, webhooks and routes, each after those that it follows. */
  public List<StageRunner> stages() {
    return Optional.ofNullable(stages).map(RunningStages::runners).orElse(List.of());
  }

  Optional<RowStage> rowStage() {
    return Optional.ofNullable(rows).map(RunningRows::stage);
  }

  /** Starts the views, the API and the console alone. */
  public void startConsole() {
    HttpSettings.guard(settings);
    ConsoleSettings.jobLinks(settings);
    ViewStore views = ConsoleWiring.startViews(this);
    readyWhen(views::whyUnavailable);
    ConsoleWiring.serve(this, views);
  }

  /**
   * Catches up on every table and every stage, and then archives if the settings ask for it and
   * says what it archived. Fails if a table is left behind.
   */
  public void runOnce(Consumer<String> report) {
    RunningFeed feed = RunningFeed.start(this, this::sources, /* once= */ true);
    RunningRows running =
        RowSettings.areOn(settings) ? RunningRows.start(this, this::sources) : null;
    rows = running;
    if (!awaitCaughtUp(feed, new RunningStages(this, feed), running)) {
      awaitEnd();
    } else if (ArchiveJob.isAskedFor(settings)) {
      ArchiveJob job = own(new ArchiveJob(settings, clock));
      Archiver.Pass pass = job.run(record -> {});
      report.accept(job.describe(pass));
      ArchiveJob.requireSound(pass);
    }
  }

  Settings settings() {
    return settings;
  }

  Clock clock() {
    return clock;
  }

  /** A time before it published anything. */
  long startedAtMs() {
    return startedAtMs;
  }

  public KafkaAccess kafka() {
    return kafka;
  }

  DataDirectory data() {
    return data;
  }

  public PrometheusMeterRegistry metrics() {
    return metrics;
  }

  /** The shared sender of wake-ups and operators' requests, made on first use. */
  synchronized ControlSender controls() {
    if (controls == null) {
      controls = own(new ControlSender(kafka));
    }
    return controls;
  }

  /** Every table's status, whichever instance owns it. It is followed from the first call on. */
  synchronized TopicBoard<TableStatus> statusBoard() {
    if (statusBoard == null) {
      statusBoard =
          own(
              new TopicBoard<>(
                  kafka, kafka.topics().status(), TableStatus.class, settings.secrets()::scrub));
    }
    return statusBoard;
  }

  /** Closes the part when the service ends, before everything that was owned earlier. */
  synchronized <T extends AutoCloseable> T own(T part) {
    owned.push(part);
    return part;
  }

  /** Adds a check that says why the service is not ready, if it is not. It must not block. */
  void readyWhen(Supplier<Optional<String>> check) {
    readiness.add(check);
  }

  public List<String> reasonsNotReady() {
    return readiness.stream().flatMap(check -> check.get().stream()).toList();
  }

  /** Tells the user where a part of the service can be reached. */
  void announce(String what, String address) {
    addresses.add(what + ": " + address);
    LOG.info("{}: {}", what, address);
  }

  public List<String> addresses() {
    return List.copyOf(addresses);
  }

  public void stop() {
    end.complete(null);
  }

  /** Ends the service, so that {@link #awaitEnd} throws this failure. */
  void fail(RuntimeException failure) {
    end.completeExceptionally(failure);
  }

  public void awaitEnd() {
    Threads.join(end);
  }

  @Override
  public void close() {
    for (AutoCloseable part = nextOwned(); part != null; part = nextOwned()) {
      try {
        part.close();
      } catch (Exception e) {
        String name = part.getClass().getSimpleName();
        LOG.warn("Cannot close {} cleanly: {}", name, SnapfeedException.rootMessage(e));
      }
    }
  }

  private List<TableSource> sources(SourceContext context) {
    return TableSources.of(settings, context);
  }

  /** Whatever fails, all else is finished first. */
  private boolean awaitCaughtUp(
      RunningFeed feed, RunningStages others, @Nullable RunningRows running) {
    if (!feed.awaitSettled(end::isDone)) {
      return false;
    }
    Failures failures = new Failures();
    others.awaitCaughtUp(end::isDone, failures);
    failures.note(
        () -> Optional.ofNullable(running).ifPresent(stage -> stage.awaitCaughtUp(end::isDone)));
    if (end.isDone()) {
      return false;
    }
    feed.requireCaughtUp();
    failures.throwIfAny();
    return true;
  }

  private synchronized @Nullable AutoCloseable nextOwned() {
    return owned.poll();
  }

  private String startBroker(Settings settings) {
    EmbeddedBroker broker =
        own(EmbeddedBroker.start(data.brokerLog(), settings.get(KafkaSettings.BROKER_PORT)));
    announce("Embedded Kafka", broker.address());
    return broker.address();
  }
}
