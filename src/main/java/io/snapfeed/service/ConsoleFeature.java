package io.snapfeed.service;

import io.snapfeed.archive.Archive;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.cli.feed.ConsoleCommand;
import io.snapfeed.cli.operations.StatusCommand;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.KafkaTableLog;
import io.snapfeed.replay.source.TableLog;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.HttpSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.StatusBoard;
import io.snapfeed.views.ViewOptions;
import io.snapfeed.views.ViewStore;
import io.snapfeed.views.Views;
import io.snapfeed.web.Api;
import io.snapfeed.web.Assets;
import io.snapfeed.web.ControlRoutes;
import io.snapfeed.web.Guard;
import io.snapfeed.web.JobLinks;
import io.snapfeed.web.Probes;
import io.snapfeed.web.Route;
import io.snapfeed.web.TableLogs;
import io.snapfeed.web.WebServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The views, and everything served over HTTP. */
public final class ConsoleFeature implements Feature {
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleFeature.class);

  /**
   * Two requests may each hold two states, at about 170 bytes a file: a third of the heap at worst.
   */
  private static final long HEAP_BYTES_PER_FILE = 2048;

  public static final Setting<Boolean> VIEWS =
      new Setting<>(
          "views.enabled",
          "true",
          Values::flag,
          "Whether this instance runs the views: the `commits` and `tables` topics and the stores"
              + " behind the console. `snapfeed console` runs them apart from the poller.");
  private static final Setting<String> JOB_LINKS =
      Setting.family(
          "console.job-link.",
          "Links from a snapshot to the job that wrote it: a URL with keys of the snapshot's"
              + " summary in braces, such as"
              + " `console.job-link.spark=https://spark.example.com/history/{app-id}`.");
  private static final Setting<Integer> MAX_FILES =
      new Setting<>(
          "console.max-files",
          null,
          Values.integer(1, Integer.MAX_VALUE),
          "The most files that a table may have for time travel and differences over HTTP. Without"
              + " it, one for every 2 KiB of the heap.");

  @Override
  public List<Setting<?>> settings() {
    return Stream.concat(HttpSettings.ALL.stream(), Stream.of(VIEWS, JOB_LINKS, MAX_FILES))
        .toList();
  }

  @Override
  public List<Object> commands() {
    return List.of(new ConsoleCommand());
  }

  @Override
  public void check(Settings settings) {
    HttpSettings.guard(settings);
    jobLinks(settings);
  }

  @Override
  public void start(Service service) {
    if (!service.once()) {
      serve(service);
    }
  }

  /** Starts the views and the HTTP server, and returns the store that the console reads. */
  public static ViewStore serve(Service service) {
    Settings settings = service.settings();
    Guard guard = HttpSettings.guard(settings);
    JobLinks links = jobLinks(settings);
    RecordDecoder decoder = new AnyFormatDecoder();
    UnaryOperator<String> scrub = settings.secrets()::scrub;
    ViewStore views = startViews(service, decoder, scrub);
    StatusBoard board = service.own(StatusBoard.start(service.kafka(), scrub));
    Api api =
        new Api(
            views,
            board,
            new EventFiles(service.kafka(), decoder),
            logs(settings, service.kafka()),
            decoder,
            links,
            StatusCommand.staleAfter(settings),
            settings
                .find(MAX_FILES)
                .map(Long::valueOf)
                .orElse(MemoryBudget.pool().heapBytes() / HEAP_BYTES_PER_FILE),
            MemoryBudget.pool());

    List<Route> routes = new ArrayList<>();
    routes.addAll(
        Probes.routes(
            () -> service.reasonsNotReady().stream().map(scrub).toList(), service.metrics()));
    routes.addAll(
        new ControlRoutes(
                request -> service.controls().send(request),
                table ->
                    board.whyBehind().isEmpty()
                        && !board.statuses().containsKey(table)
                        && !views.summaries().containsKey(table))
            .routes());
    routes.addAll(api.routes());
    routes.addAll(Assets.routes());
    WebServer server =
        service.own(WebServer.start(guard, settings.get(HttpSettings.PORT), routes, scrub));
    if (guard.admitsNobody()) {
      LOG.warn(
          "http.host is not loopback and http.token is not set, so only probes and metrics are"
              + " served.");
    }
    service.announce("Console", server.url());
    return views;
  }

  private static JobLinks jobLinks(Settings settings) {
    return new JobLinks(settings.family(JOB_LINKS), "console.job-link.");
  }

  private static ViewStore startViews(
      Service service, RecordDecoder decoder, UnaryOperator<String> scrub) {
    if (!service.settings().get(VIEWS)) {
      return new ViewStore(
          "The views are off on this instance (views.enabled=false), so it has no history to show."
              + " Open the console of `snapfeed console`.");
    }
    ViewOptions options =
        new ViewOptions(
            service.kafka(),
            decoder,
            service.data().folder("views"),
            service.data().instanceName(),
            service.settings().find(KafkaSettings.REPLICAS),
            scrub);
    return service.own(Views.start(options, service.metrics())).store();
  }

  /** The topic, after the archive if there is one. */
  private static TableLogs logs(Settings settings, KafkaAccess kafka) {
    return new TableLogs() {
      @Override
      public <T> T read(String table, Function<TableLog, T> reader) {
        Optional<ObjectStore> archive = ArchiveSettings.store(settings, ArchiveSettings.LOCATION);
        try (KafkaTableLog topic = new KafkaTableLog(kafka, table)) {
          return reader.apply(
              archive.isEmpty()
                  ? topic
                  : Archive.open(archive.get()).table(table).continuedBy(topic));
        } finally {
          archive.ifPresent(ObjectStore::close);
        }
      }
    };
  }
}
