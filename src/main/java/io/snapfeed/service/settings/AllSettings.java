package io.snapfeed.service.settings;

import io.snapfeed.event.Glob;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.SettingsLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting of the product, in the order of the reference. */
public final class AllSettings {
  public static final List<Setting<?>> DECLARED =
      Stream.of(
              TableSettings.ALL,
              FeedSettings.ALL,
              RowSettings.ALL,
              TriggerSettings.ALL,
              WebhookSettings.ALL,
              RouteSettings.ALL,
              KafkaSettings.ALL,
              LogSettings.ALL,
              ArchiveSettings.ALL,
              FormatSettings.ALL,
              HttpSettings.ALL,
              ConsoleSettings.ALL,
              WakeUpSettings.ALL)
          .flatMap(List::stream)
          .toList();

  private AllSettings() {}

  /** Every glob that chooses among the watched tables, with its setting's key. */
  public static List<Map.Entry<String, Glob>> globs(Settings settings) {
    return Stream.of(
            RowSettings.globs(settings),
            TriggerSettings.globs(settings),
            WebhookSettings.globs(settings),
            RouteSettings.globs(settings),
            HttpSettings.globs(settings))
        .flatMap(List::stream)
        .toList();
  }

  /** Reads and checks the settings. Each argument overrides those before it. */
  public static Settings load(
      Map<String, String> defaults,
      @Nullable Path file,
      Map<String, String> environment,
      Map<String, String> flags) {
    Settings given = SettingsLoader.load(DECLARED, defaults, file, environment, flags);
    return given.hiding(new Redaction(given.get(FeedSettings.REDACT_EXTRA))::hides);
  }
}
