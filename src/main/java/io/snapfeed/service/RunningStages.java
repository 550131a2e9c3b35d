package io.snapfeed.service;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.Stage;
import io.snapfeed.kafka.follow.StageGauges;
import io.snapfeed.kafka.follow.StageOptions;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RouteSettings;
import io.snapfeed.service.settings.TriggerSettings;
import io.snapfeed.service.settings.WebhookSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.triggers.AlertRule;
import io.snapfeed.triggers.stage.TriggerMetrics;
import io.snapfeed.triggers.stage.TriggerStage;
import io.snapfeed.triggers.webhook.Receiver;
import io.snapfeed.triggers.webhook.Webhook;
import io.snapfeed.triggers.webhook.WebhookStage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The triggers, webhooks and routes of a service. Each stage comes after those that it follows. */
final class RunningStages {
  private static final Logger LOG = LoggerFactory.getLogger(RunningStages.class);
  private static final long REFRESH_MS = 2_000;
  private static final int TRANSACTION_BYTES = 1 << 20;
  private static final int CALLERS = 16;

  /** After this long the writers' times must tell which tables have changed since the start. */
  private static final Duration MAX_FIRST_LOOK = Duration.ofSeconds(20);

  private final Service service;
  private final Settings settings;
  private final RunningFeed feed;
  private final List<StageRunner> runners = new ArrayList<>();
  private final List<Runnable> refreshes = new ArrayList<>();

  private @Nullable StageRunner triggers;

  private volatile boolean hasLooked;

  RunningStages(Service service, RunningFeed feed) {
    this.service = service;
    this.settings = service.settings();
    this.feed = feed;
    if (TriggerSettings.areOn(settings)) {
      startTriggers();
    }
    WebhookSettings.all(settings).forEach(this::startWebhook);
    RouteSettings.stages(settings)
        .forEach(route -> start(route, route.own(), "Copies to " + route.target(), 2));
    ScheduledExecutorService timer = Threads.timer("stage-gauges");
    service.own(timer::shutdownNow);
    var unused =
        timer.scheduleWithFixedDelay(
            () -> refreshes.forEach(Runnable::run), 0, REFRESH_MS, TimeUnit.MILLISECONDS);
  }

  List<StageRunner> runners() {
    return runners;
  }

  /** Waits for each in turn, until it has caught up or failed to, or the service is stopped. */
  void awaitCaughtUp(BooleanSupplier isStopped, Failures failures) {
    for (StageRunner runner : runners) {
      // A stage whose input was never created would wait for ever.
      if (triggers == null || triggers.hasStarted() || runner.input().equals(triggers.input())) {
        failures.note(() -> await(runner, isStopped));
      }
    }
  }

  private void await(StageRunner runner, BooleanSupplier isStopped) {
    try {
      // Alerts on a table's age are judged again, now that the feed has read the table.
      runner.wakeAll();
      new StageWait(runner, service.clock(), isStopped).untilCaughtUp();
    } catch (ActionRequiredException e) {
      if (!isRefusedAndOptional(runner)) {
        throw e;
      }
      LOG.warn("No triggers were published. {}", e.getMessage());
    }
  }

  private void startTriggers() {
    List<AlertRule> rules = TriggerSettings.alerts(settings);
    TriggerMetrics metrics =
        new TriggerMetrics(
            service.metrics(), service.clock(), rules, settings.get(FeedSettings.TABLE_LABELS));
    Map<String, TableStatus> reported =
        rules.isEmpty() ? Map.of() : service.statusBoard().byTable();
    Topics names = service.kafka().topics();
    TriggerStage stage =
        new TriggerStage(
            names,
            rules,
            table -> feed.feed().statusOf(table).or(() -> Optional.ofNullable(reported.get(table))),
            FeedSettings.staleAfter(settings),
            metrics,
            service.clock());
    StageRunner runner = start(stage, TriggerStage.stageTopics(names), "Triggers", 2);
    triggers = runner;
    refreshes.add(() -> metrics.refresh(runner));
    readyOnceStarted(runner);
    long deadlineNanos = System.nanoTime() + MAX_FIRST_LOOK.toNanos();
    service.readyWhen(() -> whyNotLooked(deadlineNanos));
  }

  private void startWebhook(Webhook webhook) {
    Receiver receiver = new Receiver(webhook, service.clock(), settings.secrets()::scrub);
    for (WebhookStage stage :
        WebhookStage.of(service.kafka().topics(), receiver, service.metrics(), service.clock())) {
      readyOnceStarted(
          start(
              stage,
              stage.own(),
              (stage.isForAlerts() ? "Alerts to " : "Calls to ") + webhook,
              CALLERS));
    }
  }

  private StageRunner start(Stage<?> stage, StageTopics topics, String title, int workers) {
    StageOptions options =
        new StageOptions(
            topics,
            title,
            TableSources.scope(settings),
            service.data().instanceName(),
            settings.find(KafkaSettings.REPLICAS),
            workers,
            TRANSACTION_BYTES,
            Math.min(4 << 20, MemoryBudget.pool().heapBytes() / 512),
            settings.get(FeedSettings.STATUS),
            settings.get(FeedSettings.MAX_BACKOFF),
            settings.secrets()::scrub);
    StageRunner runner =
        service.own(
            new StageRunner(
                service.kafka(), options, stage, service.clock(), service.startedAtMs()));
    runners.add(runner);
    refreshes.add(new StageGauges(runner, service.metrics())::refresh);
    return runner;
  }

  /**
   * A stage that starts from now would miss the commits before a crash, until Kafka has its start.
   */
  private void readyOnceStarted(StageRunner runner) {
    service.readyWhen(
        () ->
            runner.hasStarted() || isRefusedAndOptional(runner)
                ? Optional.empty()
                : Optional.of(
                    "starting the stage "
                        + runner.options().topics().stage()
                        + runner
                            .obstacle()
                            .map(why -> ": " + SnapfeedException.rootMessage(why))
                            .orElse("")));
  }

  private Optional<String> whyNotLooked(long deadlineNanos) {
    if (hasLooked
        || feed.publisher().whyNotReady().isPresent()
        || System.nanoTime() - deadlineNanos > 0) {
      return Optional.empty();
    }
    hasLooked = !feed.feed().owesFirstLook();
    return hasLooked ? Optional.empty() : Optional.of("taking a first look at the tables");
  }

  private boolean isRefusedAndOptional(StageRunner runner) {
    return runner.equals(triggers)
        && !TriggerSettings.areAskedFor(settings)
        && runner.obstacle().filter(ActionRequiredException.class::isInstance).isPresent();
  }
}
