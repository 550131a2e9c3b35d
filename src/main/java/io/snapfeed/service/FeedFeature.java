package io.snapfeed.service;

import io.snapfeed.cli.Logging;
import io.snapfeed.cli.feed.BrokerCommand;
import io.snapfeed.cli.feed.DemoCommand;
import io.snapfeed.cli.feed.RunCommand;
import io.snapfeed.cli.feed.ScanCommand;
import io.snapfeed.cli.feed.TailCommand;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.feed.watch.FeedGauges;
import io.snapfeed.feed.watch.Instance;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.kafka.publish.Publisher;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;

/** Watching tables and publishing their changes. */
final class FeedFeature implements Feature {
  @Override
  public List<Setting<?>> settings() {
    return Stream.of(TableSettings.ALL, FeedSettings.ALL, KafkaSettings.ALL, Logging.SETTINGS)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public List<Object> commands() {
    return List.of(
        new DemoCommand(),
        new RunCommand(),
        new ScanCommand(),
        new TailCommand(),
        new BrokerCommand());
  }

  @Override
  public void check(Settings settings) {
    TableSources.of(settings, RequestMeter.NONE).forEach(TableSource::close);
  }

  @Override
  public void start(Service service) {
    Settings settings = service.settings();
    FeedMetrics metrics = new FeedMetrics(service.metrics());
    List<TableSource> sources = TableSources.of(settings, metrics);
    Engine engine =
        service.own(
            new Engine(
                FeedSettings.options(settings),
                TableSources.context(settings, metrics).metadata(),
                Formats.encoder(settings),
                metrics,
                service.data().folder("scratch"),
                Clock.systemUTC()));
    String instance = service.data().instanceName();
    Feed feed =
        service.own(
            new Feed(
                engine,
                sources,
                FeedSettings.schedule(settings),
                new Instance(instance, settings.secrets()::scrub)));
    FeedGauges.register(feed, service.metrics(), settings.get(FeedSettings.TABLE_LABELS));
    Publisher publisher =
        service.own(
            new Publisher(
                service.kafka(),
                FeedSettings.publisher(settings, instance, service.once()),
                feed,
                new AnyFormatDecoder(),
                metrics));
    service.readyWhen(publisher::whyNotReady);
    publisher.onFailure(service::fail);
    if (service.once()) {
      Threads.start("once", new SinglePass(service, publisher, feed));
    }
  }
}
