package io.snapfeed.service.settings;

import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Values;
import java.util.List;

/** What the process logs, and in which form. */
public final class LogSettings {
  public enum Format {
    PLAIN,
    JSON
  }

  public enum Threshold {
    OFF,
    ERROR,
    WARN,
    INFO,
    DEBUG
  }

  public static final Setting<Threshold> LEVEL =
      new Setting<>(
          "log.level",
          "info",
          Values.choice(Threshold.class),
          "How much the feed logs: `off`, `error`, `warn`, `info` or `debug`.");
  public static final Setting<Threshold> LIBRARY_LEVEL =
      new Setting<>(
          "log.library-level",
          "off",
          Values.choice(Threshold.class),
          "How much Kafka, Iceberg and the other libraries log. The values are those of"
              + " `log.level`.");
  public static final Setting<Format> FORMAT =
      new Setting<>(
          "log.format",
          "plain",
          Values.choice(Format.class),
          "The format of log messages: `plain` for text, or `json` for one JSON object on each"
              + " line.");
  static final List<Setting<?>> ALL = List.of(LEVEL, LIBRARY_LEVEL, FORMAT);

  private LogSettings() {}
}
