package io.snapfeed.service;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.snapfeed.cli.Shutdown;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The long-running process behind {@code run} and {@code demo}: what its features share, and their
 * common end.
 */
public final class Service implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);

  private final Settings settings;
  private final boolean once;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Supplier<Optional<String>>> readiness = new CopyOnWriteArrayList<>();
  private final List<String> addresses = new CopyOnWriteArrayList<>();
  private final List<Runnable> lastSteps = new CopyOnWriteArrayList<>();
  private final DataDirectory data;
  private final KafkaAccess kafka;
  private @Nullable ControlSender controls;

  /** Takes the data directory, and starts the embedded broker if the settings name no Kafka. */
  public Service(Settings settings, boolean once) {
    this.settings = settings;
    this.once = once;
    KafkaAccess named = KafkaSettings.access(settings);
    Shutdown.onRequest(this::stop);
    this.data = own(DataDirectory.open(settings.get(KafkaSettings.DATA_DIR)));
    this.kafka =
        KafkaSettings.namesServers(settings)
            ? named
            : KafkaSettings.access(settings, startBroker());
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(metrics));
  }

  public void startFeatures() {
    Features.ALL.forEach(feature -> feature.start(this));
  }

  Settings settings() {
    return settings;
  }

  /** Whether the process ends as soon as every table is caught up. */
  boolean once() {
    return once;
  }

  public KafkaAccess kafka() {
    return kafka;
  }

  public DataDirectory data() {
    return data;
  }

  PrometheusMeterRegistry metrics() {
    return metrics;
  }

  /** The shared sender of wake-ups and operators' requests, made on first use. */
  synchronized ControlSender controls() {
    if (controls == null) {
      controls = own(new ControlSender(kafka));
    }
    return controls;
  }

  /** Closes the part when the service ends, before everything that was owned earlier. */
  public synchronized <T extends AutoCloseable> T own(T part) {
    owned.push(part);
    return part;
  }

  /**
   * Adds a check that returns why the service is not ready, if it is not. It must answer from
   * memory.
   */
  public void readyWhen(Supplier<Optional<String>> check) {
    readiness.add(check);
  }

  List<String> reasonsNotReady() {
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

  /**
   * Adds a step that {@code run --once} takes after it has caught up, and whose failure is the
   * command's.
   */
  void beforeExit(Runnable step) {
    lastSteps.add(step);
  }

  void stop() {
    end.complete(null);
  }

  /** Ends the service, so that {@link #awaitEnd} throws this failure. */
  public void fail(RuntimeException failure) {
    end.completeExceptionally(failure);
  }

  public void awaitEnd() {
    try {
      end.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
    if (once && !Shutdown.isRequested()) {
      lastSteps.forEach(Runnable::run);
    }
  }

  @Override
  public void close() {
    for (AutoCloseable part = nextOwned(); part != null; part = nextOwned()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn(
            "Cannot close {} cleanly: {}",
            part.getClass().getSimpleName(),
            SnapfeedException.rootMessage(e));
      }
    }
  }

  private synchronized @Nullable AutoCloseable nextOwned() {
    return owned.poll();
  }

  private String startBroker() {
    EmbeddedBroker broker =
        own(EmbeddedBroker.start(data.brokerLog(), settings.get(KafkaSettings.BROKER_PORT)));
    announce("Embedded Kafka", broker.address());
    return broker.address();
  }
}
