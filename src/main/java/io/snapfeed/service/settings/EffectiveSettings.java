package io.snapfeed.service.settings;

import static java.util.Objects.requireNonNull;

import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.SettingOrigin;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.WrittenSetting;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the settings that are in effect, each with its origin and without its secrets. */
public final class EffectiveSettings {
  /**
   * One setting, safe to show.
   *
   * @param writtenAs the key that the user wrote, if it is another program's spelling of this one
   */
  public record Entry(String key, String value, SettingOrigin origin, @Nullable String writtenAs) {}

  private final Settings settings;
  private final ShownValues shown;
  private final SortedMap<String, Entry> entries = new TreeMap<>();

  private EffectiveSettings(Settings settings) {
    this.settings = settings;
    this.shown = new ShownValues(settings);
  }

  /** The settings that were given and then the defaults, each group in the order of its keys. */
  public static List<Entry> of(Settings settings) {
    EffectiveSettings effective = new EffectiveSettings(settings);
    settings.written().forEach(effective::addGiven);
    AllSettings.DECLARED.forEach(effective::addDefaults);
    for (CatalogConfig catalog : TableSettings.catalogs(settings)) {
      effective.addRespelled("catalog." + catalog.name() + ".");
    }
    effective.addRespelled("storage.");
    return effective.entries.values().stream()
        .sorted(Comparator.comparing(entry -> entry.origin().equals(SettingOrigin.DEFAULT)))
        .toList();
  }

  private void addGiven(String key, WrittenSetting written) {
    add(key, shown.of(key, written), written);
  }

  private void addDefaults(Setting<?> declared) {
    Stream<Setting<?>> forEachName =
        declared.isNamed()
            ? settings.names(declared).stream().map(declared::named)
            : Stream.of(declared);
    for (Setting<?> setting : forEachName.toList()) {
      String fallback = setting.defaultText();
      if (fallback != null && !fallback.isEmpty() && !settings.isGiven(setting)) {
        entries.put(setting.key(), new Entry(setting.key(), fallback, SettingOrigin.DEFAULT, null));
      }
    }
  }

  /** Adds the Iceberg properties that are made from PyIceberg's, Flink's or Hadoop's keys. */
  private void addRespelled(String prefix) {
    Map<String, String> given = settings.family(Setting.family(prefix, ""));
    CatalogKeys.respell(given)
        .forEach(
            (key, value) -> {
              if (!value.equals(given.get(key))) {
                String source = prefix + CatalogKeys.sourceOf(key, given);
                WrittenSetting written = requireNonNull(settings.written().get(source));
                add(prefix + key, shown.derived(prefix + key, value, source, written), written);
              }
            });
  }

  private void add(String key, String value, WrittenSetting written) {
    String writtenAs = written.key().equals(key) ? null : written.key();
    entries.put(key, new Entry(key, value, written.origin(), writtenAs));
  }
}
