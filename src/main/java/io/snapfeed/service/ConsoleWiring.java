package io.snapfeed.service;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.topics.TopicBoard;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.service.audit.FeedEnds;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.HttpSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Secrets;
import io.snapfeed.settings.Settings;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.ViewOptions;
import io.snapfeed.views.ViewStore;
import io.snapfeed.views.Views;
import io.snapfeed.web.Access;
import io.snapfeed.web.Api;
import io.snapfeed.web.Assets;
import io.snapfeed.web.ControlRoutes;
import io.snapfeed.web.Guard;
import io.snapfeed.web.Probes;
import io.snapfeed.web.Route;
import io.snapfeed.web.TableLogs;
import io.snapfeed.web.WebServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the views, and everything that is served over HTTP. */
final class ConsoleWiring {
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleWiring.class);

  private ConsoleWiring() {}

  static ViewStore startViews(Service service) {
    Settings settings = service.settings();
    if (!settings.get(ConsoleSettings.VIEWS)) {
      return new ViewStore(
          "The views are off on this instance (views.enabled=false), so it has no history to show."
              + " Open the console of `snapfeed console`.");
    }
    ViewOptions options =
        new ViewOptions(
            service.kafka(),
            new AnyFormatDecoder(),
            service.data().folder("views"),
            service.data().instanceName(),
            settings.find(KafkaSettings.REPLICAS),
            settings.secrets()::scrub);
    return service
        .own(new Views(options, ConsoleSettings.viewPolicy(settings), service.metrics()))
        .store();
  }

  static void serve(Service service, ViewStore views) {
    Settings settings = service.settings();
    Guard guard = HttpSettings.guard(settings);
    RecordDecoder decoder = new AnyFormatDecoder();
    UnaryOperator<String> scrub = settings.secrets()::scrub;
    TopicBoard<TableStatus> board = service.statusBoard();
    FeedEnds feed = new FeedEnds(service.kafka());
    Api api =
        new Api(
            views,
            board,
            service.own(
                new TopicBoard<>(
                    service.kafka(), service.kafka().topics().health(), TableHealth.class, scrub)),
            new EventFiles(service.kafka(), decoder),
            access -> logs(service, feed, access),
            ConsoleRows.of(service),
            decoder,
            ConsoleSettings.jobLinks(settings),
            FeedSettings.staleAfter(settings),
            ConsoleSettings.maxFiles(settings, MemoryBudget.pool().heapBytes()),
            MemoryBudget.pool(),
            service.data().folder("scratch"),
            service.clock());

    List<Route> routes = new ArrayList<>();
    routes.addAll(probes(service));
    routes.addAll(
        new ControlRoutes(
                request -> service.controls().send(request),
                table ->
                    board.whyBehind().isEmpty()
                        && !board.byTable().containsKey(table)
                        && !views.summaries().containsKey(table))
            .routes());
    routes.addAll(api.routes());
    routes.addAll(Assets.routes());
    WebServer server =
        service.own(WebServer.start(guard, settings.get(HttpSettings.PORT), routes, scrub));
    if (guard.admitsNobody()) {
      LOG.warn(
          "http.host is not loopback and http.token is not set, so only probes and metrics are"
              + " served. Set http.token to serve the console and the API.");
    }
    service.announce("Console", server.url());
  }

  /** For a process without a console. */
  static void serveProbes(Service service) {
    Settings settings = service.settings();
    WebServer server =
        service.own(
            WebServer.start(
                HttpSettings.guard(settings),
                settings.get(HttpSettings.PORT),
                probes(service),
                settings.secrets()::scrub));
    service.announce("Probes and metrics", server.url());
  }

  private static List<Route> probes(Service service) {
    Secrets secrets = service.settings().secrets();
    return Probes.routes(
        () -> service.reasonsNotReady().stream().map(secrets::scrub).toList(), service.metrics());
  }

  static TableLogs logs(Service service) {
    return logs(service, new FeedEnds(service.kafka()), Access.FULL);
  }

  private static TableLogs logs(Service service, FeedEnds feed, Access access) {
    return new TableLogs() {
      @Override
      public <T> Noted<T> read(
          String table, RecordDecoder decoder, Function<TableHistory, T> reader) {
        try (LogSources sources =
            new LogSources(
                service.settings(),
                Optional.of(feed),
                /* archiveRequired= */ false,
                record -> {})) {
          T answer = reader.apply(sources.history(table, decoder, Damage.REFUSED, access::shows));
          return new Noted<>(answer, sources.notes(List.of()));
        }
      }
    };
  }
}
