package io.snapfeed.settings;

import io.snapfeed.service.settings.AllSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Loads any settings file for the fuzzer, without opening a file or resolving a host it names. */
public final class OfflineSettings {
  private static final List<Setting<?>> WITHOUT_LOOKUPS =
      AllSettings.DECLARED.stream().filter(setting -> !setting.key().equals("http.host")).toList();

  private OfflineSettings() {}

  public static Settings load(Path file) {
    Map<String, String> values = new HashMap<>();
    SettingsFile.read(file, key -> false)
        .forEach(setting -> values.put(setting.key(), setting.value()));
    values.values().removeIf(value -> value.contains("${file:"));
    return SettingsLoader.load(WITHOUT_LOOKUPS, values, null, Map.of("TOKEN", "t0ken"), Map.of());
  }
}
