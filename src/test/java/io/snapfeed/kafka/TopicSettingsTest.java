package io.snapfeed.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.KafkaSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSettingsTest {
  @Test
  void aKeyIsForAllTopicsUnlessItStartsWithOnesName() {
    TopicSettings settings =
        parse(
            Map.of("SNAPFEED_TOPIC_CONFIG_EVENTS_RETENTION_MS", "5"),
            Map.of(
                "topic.config.index.interval.bytes", "1",
                "topic.config.index.index.interval.bytes", "2",
                "topic.config.redpanda.remote.write", "true",
                "topic.config.segment.ms", ""));

    assertThat(settings.of("snapfeed.events"))
        .isEqualTo(
            Map.of(
                "index.interval.bytes", "1", "redpanda.remote.write", "true", "retention.ms", "5"));
    assertThat(settings.of("snapfeed.index"))
        .isEqualTo(Map.of("index.interval.bytes", "2", "redpanda.remote.write", "true"));
  }

  @ParameterizedTest
  @CsvSource({
    "cleanup.policy,                 compact, no record is lost",
    "cursors.cleanup.policy,         delete,  no record is lost",
    "unclean.leader.election.enable, TRUE,    lose committed records",
    "cursors.max.message.bytes,      100000,  at least 532480 bytes",
    "max.message.bytes,              8MiB,    a whole number",
    "delete.retention.ms,            3600000, miss a deletion",
    "events.retension.ms,            1,       Did you mean topic.config.events.retention.ms?",
    "event.vendor.knob,              1,       'one of the topics events, cursors'",
    "orders.retention.ms,            1,       'one of the topics events, cursors'"
  })
  void oneThatIsHarmfulOrMistypedIsRefused(String key, String value, String why) {
    assertThatThrownBy(() -> parse(Map.of(), Map.of("topic.config." + key, value)))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("topic.config." + key, why);
  }

  private static TopicSettings parse(Map<String, String> environment, Map<String, String> flags) {
    return KafkaSettings.access(AllSettings.load(Map.of(), null, environment, flags))
        .topicSettings();
  }
}
