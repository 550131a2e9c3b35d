package io.snapfeed.service.settings;

import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.wake.QueueAccess;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Sources of hints that a table has changed. */
public final class WakeUpSettings {
  private static final Setting<URI> QUEUE =
      new Setting<>(
          "wake.sqs.queue",
          null,
          QueueAccess::url,
          "The URL of an SQS queue that receives S3 event notifications, directly or through SNS or"
              + " EventBridge. When a new metadata file is reported, the feed polls its table at"
              + " once. The feed deletes every message, so no other program may read from this"
              + " queue.");
  private static final Setting<String> REGION =
      Setting.text(
          "wake.sqs.region",
          "The region of the queue. Needed only if neither the queue's URL nor the AWS SDK's usual"
              + " variables name a region.");
  private static final Setting<String> ACCESS_KEY =
      Setting.text(
          "wake.sqs.access-key-id",
          "The id of an access key for the queue. If not set, the AWS SDK's usual variables,"
              + " profiles and roles apply.");
  private static final Setting<String> SECRET_KEY =
      Setting.text("wake.sqs.secret-access-key", "The secret key for `wake.sqs.access-key-id`.");
  public static final Setting<String> TOPIC =
      new Setting<>(
          "wake.topic",
          null,
          WakeUpSettings::topic,
          "A topic on the feed's Kafka cluster. When a record in this topic names a table, the feed"
              + " polls that table at once. The records may be events of Polaris or Lakekeeper, S3"
              + " event notifications, or plain table names and locations.");

  static final List<Setting<?>> ALL = List.of(QUEUE, REGION, ACCESS_KEY, SECRET_KEY, TOPIC);

  private WakeUpSettings() {}

  public static Optional<QueueAccess> queue(Settings settings) {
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

  /** The warehouse of each REST catalog, by the feed's name for it. */
  public static Map<String, String> restCatalogs(Settings settings) {
    return TableSettings.catalogs(settings).stream()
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
