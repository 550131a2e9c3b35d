package io.snapfeed.service.check;

import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RouteSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.service.settings.TriggerSettings;
import io.snapfeed.service.settings.WebhookSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.triggers.stage.TriggerStage;
import io.snapfeed.triggers.webhook.WebhookStage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * What a stage needs of Kafka.
 *
 * @param outputs its topics for users, given how many partitions the events have
 * @param isOptional whether the service goes on without it if Kafka refuses
 */
record StageNeeds(StageTopics own, IntFunction<List<TopicPlan>> outputs, boolean isOptional) {

  /** Of every stage that {@code run} would start. */
  static List<StageNeeds> of(Settings settings) {
    Topics names = KafkaSettings.access(settings).topics();
    List<StageNeeds> stages = new ArrayList<>();
    if (RowSettings.areOn(settings)) {
      RowTopics rows = new RowTopics(names);
      // A made-up table's topic stands for those of all.
      TopicPlan table = rows.plans("TABLE", settings.get(RowSettings.PARTITIONS)).get(0);
      stages.add(
          new StageNeeds(
              rows.stage(), partitions -> List.of(rows.commitsPlan(partitions), table), false));
    }
    if (TriggerSettings.areOn(settings)) {
      stages.add(
          new StageNeeds(
              TriggerStage.stageTopics(names),
              partitions -> TriggerStage.plans(names, partitions),
              !TriggerSettings.areAskedFor(settings)));
    }
    WebhookSettings.all(settings).stream()
        .flatMap(webhook -> WebhookStage.topicsOf(names, webhook).stream())
        .forEach(own -> stages.add(new StageNeeds(own, partitions -> List.of(), false)));
    RouteSettings.stages(settings)
        .forEach(route -> stages.add(new StageNeeds(route.own(), route::topics, false)));
    return stages;
  }
}
