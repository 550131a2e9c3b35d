package io.snapfeed.triggers.webhook;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.RecordInput;
import io.snapfeed.kafka.follow.Stage;
import io.snapfeed.kafka.follow.StageInput;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.kafka.topics.TopicPlan;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One webhook's calls for triggers, or for alerts. Each is a stage, with threads and cursors of its
 * own, so no receiver waits for another.
 */
public record WebhookStage(
    Topics names, Receiver receiver, boolean isForAlerts, MeterRegistry metrics, Clock clock)
    implements Stage<ConsumerRecord<String, byte[]>> {
  /** Starts the name of every webhook's stages. */
  public static final String PREFIX = "webhook";

  /** Every call waits for a transaction of its shard, and with few shards more calls share one. */
  private static final int MAX_SHARDS = 2;

  /** How an attempt ended. */
  enum Outcome {
    DELIVERED,
    FAILED,
    REFUSED,
    SKIPPED
  }

  public WebhookStage {
    for (Outcome outcome : Outcome.values()) {
      counter(metrics, receiver, outcome);
    }
  }

  public static List<WebhookStage> of(
      Topics names, Receiver receiver, MeterRegistry metrics, Clock clock) {
    return kinds(receiver.webhook())
        .map(isForAlerts -> new WebhookStage(names, receiver, isForAlerts, metrics, clock))
        .toList();
  }

  /** The own topics of each stage that the webhook has. */
  public static List<StageTopics> topicsOf(Topics names, Webhook webhook) {
    return kinds(webhook).map(isForAlerts -> topicsOf(names, webhook.name(), isForAlerts)).toList();
  }

  public static StageTopics topicsOf(Topics names, String webhook, boolean isForAlerts) {
    return new StageTopics(names, PREFIX + (isForAlerts ? "-alerts." : ".") + webhook);
  }

  public StageTopics own() {
    return topicsOf(names, receiver.webhook().name(), isForAlerts);
  }

  @Override
  public StageInput<ConsumerRecord<String, byte[]>> input() {
    return new RecordInput(isForAlerts ? names.alerts() : names.triggers(), /* startsNow= */ true);
  }

  @Override
  public boolean selects(String table) {
    return receiver.webhook().tables().stream().anyMatch(glob -> glob.matches(table));
  }

  @Override
  public int shards(int inputPartitions) {
    return Math.min(MAX_SHARDS, inputPartitions);
  }

  @Override
  public List<TopicPlan> topics(int inputPartitions) {
    return List.of();
  }

  @Override
  public TableFollower<ConsumerRecord<String, byte[]>> follow(
      TableContext table, Map<String, byte[]> state) {
    return new TableCalls(this, table, state);
  }

  void count(Outcome outcome) {
    counter(metrics, receiver, outcome).increment();
  }

  private static Stream<Boolean> kinds(Webhook webhook) {
    return Stream.of(false, true)
        .filter(isForAlerts -> isForAlerts ? webhook.takesAlerts() : webhook.takesTriggers());
  }

  private static Counter counter(MeterRegistry metrics, Receiver receiver, Outcome outcome) {
    return Counter.builder("snapfeed.webhook.calls")
        .description("Attempts to call the webhook, and calls that were skipped")
        .tags(
            "webhook",
            receiver.webhook().name(),
            "outcome",
            outcome.name().toLowerCase(Locale.ROOT))
        .register(metrics);
  }
}
