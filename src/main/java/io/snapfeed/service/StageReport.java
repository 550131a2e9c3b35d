package io.snapfeed.service;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.triggers.webhook.WebhookStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/**
 * The status of a table that the triggers, a webhook or a route are behind on. They keep none for a
 * table that is in order.
 */
public record StageReport(String stage, StageStatus status) {
  private static final String SUFFIX = "-status";
  private static final Pattern STAGE =
      Pattern.compile("trigger|(webhook|webhook-alerts|route-events|route-triggers)\\.[^.]+");

  /**
   * By table. It goes by the topics that this client may read, so it needs none of their settings.
   */
  public static Map<String, List<StageReport>> readAll(KafkaAccess kafka) {
    Map<String, List<StageReport>> reports = new HashMap<>();
    for (String stage : stages(kafka)) {
      KnownTables.unlessDenied(() -> new StageTopics(kafka.topics(), stage).readStatuses(kafka))
          .forEach(
              (table, status) ->
                  reports
                      .computeIfAbsent(table, none -> new ArrayList<>())
                      .add(new StageReport(stage, status)));
    }
    return reports;
  }

  /** Whether a receiver has refused the table's next call. */
  public boolean isHeld() {
    return stage.startsWith(WebhookStage.PREFIX) && status.state() == StageStatus.State.STOPPED;
  }

  private static List<String> stages(KafkaAccess kafka) {
    String prefix = kafka.topics().named("");
    try (Admin admin = kafka.admin()) {
      return KafkaAccess.result(admin.listTopics().names()).stream()
          .filter(topic -> topic.startsWith(prefix))
          .map(kafka.topics()::suffixOf)
          .filter(name -> name.endsWith(SUFFIX))
          .map(name -> name.substring(0, name.length() - SUFFIX.length()))
          .filter(STAGE.asMatchPredicate())
          .sorted()
          .toList();
    } catch (KafkaException e) {
      throw kafka.explain("list the topics", e);
    }
  }
}
