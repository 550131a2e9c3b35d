package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.SkipRequest;
import io.snapfeed.triggers.webhook.WebhookStage;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks a webhook to give up on calls that it cannot deliver. */
public final class WebhookSkips {
  private WebhookSkips() {}

  /**
   * Returns the requests once Kafka has them. A request names its calls by their position, so it
   * can never skip a later one.
   *
   * @param arguments tables' names or globs
   * @param withWaiting whether to skip the calls that wait behind the failing one too
   */
  public static List<SkipRequest> send(
      KafkaAccess kafka, String webhook, List<String> arguments, boolean withWaiting, Clock clock) {
    String forTriggers =
        WebhookStage.topicsOf(kafka.topics(), webhook, /* isForAlerts= */ false).stage();
    String forAlerts =
        WebhookStage.topicsOf(kafka.topics(), webhook, /* isForAlerts= */ true).stage();
    Map<String, List<StageReport>> reports = StageReport.readAll(kafka);
    KnownTables known = KnownTables.read(kafka, reports);
    Map<String, TableHealth> health = withWaiting ? known.readHealth() : Map.of();
    List<SkipRequest> skips = new ArrayList<>();
    for (TableStatus table : known.select(arguments)) {
      // The feed's status may be some seconds old.
      long published =
          Math.max(
              table.sequence(),
              Optional.ofNullable(health.get(table.table())).map(TableHealth::sequence).orElse(0L));
      for (StageReport report : reports.getOrDefault(table.table(), List.of())) {
        Long position = report.status().position();
        if (List.of(forTriggers, forAlerts).contains(report.stage())
            && report.status().error() != null
            && position != null) {
          long newest = report.stage().equals(forAlerts) ? clock.millis() : published;
          skips.add(
              new SkipRequest(
                  report.stage(),
                  table.table(),
                  withWaiting ? Math.max(position, newest) : position));
        }
      }
    }
    if (skips.isEmpty()) {
      throw new ActionRequiredException(
          "No call to the webhook %s is held or failing for %s, so there is nothing to skip. `snapfeed status` lists the calls that are held or failing."
              .formatted(webhook, String.join(" or ", arguments)));
    }
    known.send(skips.stream().map(SkipRequest::toControl).toList());
    return skips;
  }
}
