package io.snapfeed.cli.options;

import io.snapfeed.cli.Logging;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags through which a command takes settings. */
public final class SettingsOptions {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      order = 100,
      description = "Read settings from this properties or YAML file.")
  private @Nullable Path file;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      order = 101,
      description =
          "Give one setting, which overrides the file and the environment. `snapfeed settings`"
              + " lists all settings.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  private final Map<String, String> defaults = new HashMap<>();

  /** Gives a setting another default for this command. */
  public SettingsOptions withDefault(String key, String value) {
    defaults.put(key, value);
    return this;
  }

  /** Makes a command's own flag stand for a setting. Null means that it was not given. */
  public SettingsOptions with(String key, @Nullable Object value) {
    if (value != null) {
      overrides.put(key, value.toString());
    }
    return this;
  }

  /** Whether --config or --set is on the command line. */
  public boolean isUsed() {
    return file != null || !overrides.isEmpty();
  }

  /** Reads and checks the settings, and applies those that concern the whole process. */
  public Settings load() {
    Settings settings = AllSettings.load(defaults, file, System.getenv(), overrides);
    Terminal.hide(settings.secrets());
    Logging.apply(settings);
    return settings;
  }
}
