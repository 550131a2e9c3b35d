package io.snapfeed.service.settings;

import io.snapfeed.event.Glob;
import io.snapfeed.kafka.Topics;
import io.snapfeed.route.RouteStage;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Which tables' records are copied to topics of their own. */
public final class RouteSettings {
  private static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "route.NAME.tables",
          null,
          TableSettings::globs,
          "Names or globs of the tables whose events and triggers are [copied](teams.md) to"
              + " `snapfeed.route.NAME.events` and `snapfeed.route.NAME.triggers`.");

  static final List<Setting<?>> ALL = List.of(TABLES);

  private RouteSettings() {}

  public static List<RouteStage> stages(Settings settings) {
    Topics feed = settings.get(KafkaSettings.PREFIX);
    List<RouteStage> stages = new ArrayList<>();
    for (String name : settings.names(TABLES)) {
      List<Glob> tables = settings.get(TABLES.named(name));
      stages.add(RouteStage.ofEvents(feed, name, tables));
      if (TriggerSettings.areOn(settings)) {
        stages.add(RouteStage.ofTriggers(feed, name, tables));
      }
    }
    return stages;
  }

  static List<Map.Entry<String, Glob>> globs(Settings settings) {
    return TableSettings.globsByKey(settings, TABLES);
  }
}
