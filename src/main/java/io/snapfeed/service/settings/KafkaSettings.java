package io.snapfeed.service.settings;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.TopicSettings;
import io.snapfeed.kafka.Topics;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.views.ViewTopics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Where Kafka is, and what the feed's topics are called. */
public final class KafkaSettings {
  private static final String BOOTSTRAP_SERVERS = "bootstrap.servers";
  public static final String SERVERS_KEY = "kafka." + BOOTSTRAP_SERVERS;
  private static final int PROBE_MS = 5_000;

  static final Setting<String> CLIENT =
      Setting.family(
          "kafka.",
          "Properties for Kafka's clients, such as `kafka.bootstrap.servers`. The feed refuses a"
              + " property that would break one of its [promises](promises.md). If no servers are"
              + " named, `run` starts the embedded broker, and the other commands connect to that"
              + " broker.");
  static final Setting<Topics> PREFIX =
      new Setting<>(
          "topic.prefix",
          "snapfeed",
          KafkaSettings::topics,
          "The prefix of the feed's topics, consumer groups and transactional ids. Instances with"
              + " the same prefix form one feed.");
  static final Setting<Integer> PARTITIONS =
      new Setting<>(
          "topic.partitions",
          "8",
          Values.integer(1, 10_000),
          "The number of partitions with which the feed creates the events topic.");
  public static final Setting<Integer> REPLICAS =
      new Setting<>(
          "topic.replicas",
          null,
          Values.integer(1, 100),
          "The replication factor of the topics that the feed creates. If not set, the broker's"
              + " default applies.");
  private static final Setting<String> TOPIC_CONFIG =
      Setting.family(
          TopicSettings.PREFIX,
          "Kafka's topic settings for the topics that the feed creates. For example,"
              + " `topic.config.min.insync.replicas` applies to all topics, and"
              + " `topic.config.events.retention.ms` only to the events topic. The feed refuses a"
              + " setting that would break one of its [promises](promises.md).");
  public static final Setting<Integer> BROKER_PORT =
      new Setting<>(
          "broker.port",
          "9092",
          Values.integer(0, 65_535),
          "The port of the embedded broker, on the loopback address. `0` takes any free port.");
  public static final Setting<Path> DATA_DIR =
      new Setting<>(
          "data.dir",
          "snapfeed-data",
          Path::of,
          "The folder for the embedded broker's log, this instance's name and temporary files. If"
              + " you use your own Kafka, this folder needs no backup.");

  static final List<Setting<?>> ALL =
      List.of(CLIENT, PREFIX, PARTITIONS, REPLICAS, TOPIC_CONFIG, BROKER_PORT, DATA_DIR);

  private KafkaSettings() {}

  public static boolean namesServers(Settings settings) {
    return !settings.family(CLIENT).getOrDefault(BOOTSTRAP_SERVERS, "").isEmpty();
  }

  /** The same settings, with which a service starts no broker but uses another process's. */
  public static Settings namingServers(Settings settings) {
    return settings.with(SERVERS_KEY, access(settings).bootstrapServers());
  }

  /** Access to the Kafka that the settings name, or else to another process's embedded broker. */
  public static KafkaAccess access(Settings settings) {
    Map<String, String> properties = new TreeMap<>(settings.family(CLIENT));
    if (!namesServers(settings)) {
      properties.put(BOOTSTRAP_SERVERS, EmbeddedBroker.address(settings.get(BROKER_PORT)));
    }
    Topics feed = settings.get(PREFIX);
    List<String> topics =
        Stream.of(
                feed.all(),
                new ViewTopics(feed).all(),
                new RowTopics(feed).configurable(),
                List.of(feed.triggers(), feed.alerts(), feed.health()))
            .flatMap(List::stream)
            .toList();
    return new KafkaAccess(
        properties, feed, TopicSettings.parse(settings.family(TOPIC_CONFIG), feed, topics));
  }

  /**
   * Fails at once if no Kafka is named and no embedded broker runs, where a client would wait for
   * its timeout.
   */
  public static void requireBroker(Settings settings) {
    if (namesServers(settings)) {
      return;
    }
    int port = settings.get(BROKER_PORT);
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), PROBE_MS);
    } catch (IOException e) {
      throw new ActionRequiredException(
          "No Kafka is named, and no embedded broker runs at "
              + EmbeddedBroker.address(port)
              + ". Name your Kafka with --kafka or --config, or start `snapfeed run` first. To read"
              + " the log of a run that has stopped, start `snapfeed broker`.",
          e);
    }
  }

  private static Topics topics(String prefix) {
    if (!prefix.matches("[A-Za-z0-9._-]{1,150}")) {
      throw new IllegalArgumentException("expected letters, digits, dots, dashes and underscores");
    }
    return new Topics(prefix);
  }
}
