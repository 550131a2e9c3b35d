package io.snapfeed.service.settings;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableAlert;
import io.snapfeed.service.Units;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.triggers.AlertRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether triggers are published, and the alerts on tables. */
public final class TriggerSettings {
  private static final Pattern SHARE = Pattern.compile("(\\d+(?:\\.\\d+)?|\\.\\d+)\\s*(%?)");

  private static final Setting<Boolean> ENABLED =
      new Setting<>(
          "triggers.enabled",
          "true",
          Values::flag,
          "Whether `run` publishes [triggers](triggers.md) and the [health of tables](health.md)."
              + " Webhooks and alerts need the triggers.");
  private static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "alert.NAME.tables",
          "*",
          TableSettings::globs,
          "Names or globs of the tables that this [alert](health.md#alerts) watches.");
  private static final Setting<Duration> MAX_AGE =
      new Setting<>(
          "alert.NAME.max-age",
          null,
          Values::positiveDuration,
          "The alert fires when a table's rows have not changed for this long.");
  private static final Setting<Double> MAX_REMOVED =
      new Setting<>(
          "alert.NAME.max-removed",
          null,
          TriggerSettings::share,
          "The alert fires when one commit removes more than this share of a table's rows, such as"
              + " `20%`. All rows of a rewritten file count as removed.");
  private static final Setting<Double> MAX_SHRINK =
      new Setting<>(
          "alert.NAME.max-shrink",
          null,
          TriggerSettings::share,
          "Like `max-removed`, but the rows that the commit added are subtracted first. Use this"
              + " for tables whose files are often rewritten.");

  static final List<Setting<?>> ALL = List.of(ENABLED, TABLES, MAX_AGE, MAX_REMOVED, MAX_SHRINK);

  private TriggerSettings() {}

  public static boolean areOn(Settings settings) {
    return settings.get(ENABLED);
  }

  /**
   * Whether they are on by more than the default. Otherwise a Kafka that refuses their topics is
   * worth only a warning, so that rights which were granted for the events alone still do.
   */
  public static boolean areAskedFor(Settings settings) {
    return areOn(settings) && (settings.isGiven(ENABLED) || areNeeded(settings));
  }

  public static List<AlertRule> alerts(Settings settings) {
    if (!areOn(settings) && areNeeded(settings)) {
      throw new UsageException(
          "Cannot use triggers.enabled=false with a webhook or an alert, since they need the"
              + " triggers. Remove triggers.enabled=false, or remove the webhooks and alerts.");
    }
    return settings.names(TABLES).stream().flatMap(name -> rules(settings, name).stream()).toList();
  }

  static List<Map.Entry<String, Glob>> globs(Settings settings) {
    return TableSettings.globsByKey(settings, TABLES);
  }

  private static boolean areNeeded(Settings settings) {
    return !settings.names(TABLES).isEmpty() || !WebhookSettings.names(settings).isEmpty();
  }

  private static List<AlertRule> rules(Settings settings, String name) {
    List<Glob> tables = settings.get(TABLES.named(name));
    List<AlertRule> rules = new ArrayList<>();
    settings
        .find(MAX_AGE.named(name))
        .map(Duration::toMillis)
        .ifPresent(
            ms ->
                rules.add(
                    new AlertRule(
                        name,
                        tables,
                        TableAlert.Condition.MAX_AGE,
                        ms.doubleValue(),
                        Units.exactly(ms))));
    BiConsumer<Setting<Double>, TableAlert.Condition> addShare =
        (setting, condition) ->
            settings
                .find(setting.named(name))
                .ifPresent(
                    share ->
                        rules.add(
                            new AlertRule(name, tables, condition, share, Units.percent(share))));
    addShare.accept(MAX_REMOVED, TableAlert.Condition.MAX_REMOVED);
    addShare.accept(MAX_SHRINK, TableAlert.Condition.MAX_SHRINK);
    if (rules.isEmpty()) {
      throw new UsageException(
          "The alert %s has no condition. Set %s, %s or %s."
              .formatted(
                  name,
                  MAX_AGE.named(name).key(),
                  MAX_REMOVED.named(name).key(),
                  MAX_SHRINK.named(name).key()));
    }
    return rules;
  }

  private static Double share(String text) {
    Matcher amount = SHARE.matcher(text);
    double share =
        amount.matches()
            ? Double.parseDouble(amount.group(1)) / (amount.group(2).isEmpty() ? 1 : 100)
            : 1;
    if (share >= 1) {
      throw new IllegalArgumentException("expected a share below 100%, such as 20% or 0.2");
    }
    return share;
  }
}
