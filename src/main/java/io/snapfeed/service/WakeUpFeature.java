package io.snapfeed.service;

import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.wake.QueueAccess;
import io.snapfeed.wake.WakeUps;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sources of hints that a table has changed. */
final class WakeUpFeature implements Feature {
  private static final Setting<URI> QUEUE =
      new Setting<>(
          "wake.sqs.queue",
          null,
          QueueAccess::url,
          "URL of an SQS queue with S3 event notifications, sent directly or through SNS or"
              + " EventBridge. A new metadata file makes its table be polled at once. The feed"
              + " deletes every message, so the queue must be its own.");
  private static final Setting<String> REGION =
      new Setting<>(
          "wake.sqs.region",
          null,
          Function.identity(),
          "The queue's region, where neither its URL nor the AWS SDK's usual variables name one.");
  private static final Setting<String> ACCESS_KEY =
      new Setting<>(
          "wake.sqs.access-key-id",
          null,
          Function.identity(),
          "Access key for the queue. Without it the AWS SDK's usual variables, profiles and roles"
              + " apply.");
  private static final Setting<String> SECRET_KEY =
      new Setting<>(
          "wake.sqs.secret-access-key",
          null,
          Function.identity(),
          "The secret of that access key.");
  private static final Setting<String> TOPIC =
      new Setting<>(
          "wake.topic",
          null,
          WakeUpFeature::topic,
          "A topic on the feed's Kafka whose records make tables be polled at once: the events of"
              + " Polaris or Lakekeeper, S3 event notifications, or plain table names and"
              + " locations.");

  @Override
  public List<Setting<?>> settings() {
    return List.of(QUEUE, REGION, ACCESS_KEY, SECRET_KEY, TOPIC);
  }

  @Override
  public void check(Settings settings) {
    var unused = queue(settings);
  }

  @Override
  public void start(Service service) {
    Settings settings = service.settings();
    if (service.once() || !(settings.isGiven(QUEUE) || settings.isGiven(TOPIC))) {
      return;
    }
    WakeUps wakeUps =
        service.own(
            new WakeUps(
                request -> service.controls().send(request),
                restCatalogs(settings),
                service.metrics()));
    queue(settings).ifPresent(wakeUps::listenToQueue);
    settings.find(TOPIC).ifPresent(topic -> wakeUps.listenToTopic(service.kafka(), topic));
  }

  private static Optional<QueueAccess> queue(Settings settings) {
    return settings
        .find(QUEUE)
        .map(
            url ->
                new QueueAccess(
                    url,
                    settings.find(REGION),
                    settings.find(ACCESS_KEY),
                    settings.find(SECRET_KEY)));
  }

  private static Map<String, String> restCatalogs(Settings settings) {
    return TableSources.catalogs(settings).stream()
        .filter(catalog -> catalog.type().equals("rest"))
        .collect(
            Collectors.toMap(
                CatalogConfig::name,
                catalog -> catalog.properties().getOrDefault("warehouse", "")));
  }

  private static String topic(String name) {
    if (!name.matches("[A-Za-z0-9._-]{1,249}")) {
      throw new IllegalArgumentException("expected the name of one topic");
    }
    return name;
  }
}
