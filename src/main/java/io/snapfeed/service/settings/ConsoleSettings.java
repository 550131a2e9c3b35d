package io.snapfeed.service.settings;

import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.views.ViewPolicy;
import io.snapfeed.web.JobLinks;
import java.time.Duration;
import java.util.List;

/** The views, and what the console offers. */
public final class ConsoleSettings {
  /** Two requests may each hold two states at 170 bytes a file: a third of the heap at worst. */
  private static final long HEAP_BYTES_PER_FILE = 2048;

  public static final Setting<Boolean> VIEWS =
      new Setting<>(
          "views.enabled",
          "true",
          Values::flag,
          "Whether this instance runs the views: the `commits` and `tables` topics and the stores"
              + " behind the console. `snapfeed console` runs them apart from the poller.");
  private static final Setting<Duration> RETENTION =
      new Setting<>(
          "views.retention",
          "0",
          Values::duration,
          "How long the console keeps an event after the feed saw it, and a table after its drop."
              + " 0 keeps them for ever. Give every instance that runs the views the same value.");
  private static final Setting<Duration> TABLES_INTERVAL =
      new Setting<>(
          "views.tables-interval",
          ViewPolicy.DEFAULT.tablesInterval().toSeconds() + "s",
          Values::duration,
          "A table's commits within this time share one record of the `tables` topic, which"
              + " repeats its whole schema and all its refs. 0 writes one for every version.");
  private static final Setting<String> JOB_LINKS =
      Setting.family(
          "console.job-link.",
          "Links from a snapshot to the job that wrote it: a URL with keys of the snapshot's"
              + " summary in braces, such as"
              + " `console.job-link.spark=https://spark.example.com/history/{app-id}`.");
  private static final Setting<Integer> MAX_FILES =
      new Setting<>(
          "console.max-files",
          null,
          Values.integer(1, Integer.MAX_VALUE),
          "The most files that a table may have for time travel and differences over HTTP. Without"
              + " it, one for every 2 KiB of the heap.");
  public static final Setting<Long> MAX_DATA_SIZE =
      new Setting<>(
          "console.max-data-size",
          "64MiB",
          Values.size(1 << 10, 1L << 40),
          "The most that an event's data files may weigh for a page of its changed rows. Each page"
              + " reads them anew.");

  static final List<Setting<?>> ALL =
      List.of(VIEWS, RETENTION, TABLES_INTERVAL, JOB_LINKS, MAX_FILES, MAX_DATA_SIZE);

  private ConsoleSettings() {}

  public static ViewPolicy viewPolicy(Settings settings) {
    return new ViewPolicy(settings.get(TABLES_INTERVAL), settings.get(RETENTION));
  }

  public static JobLinks jobLinks(Settings settings) {
    return new JobLinks(settings.family(JOB_LINKS), "console.job-link.");
  }

  public static long maxFiles(Settings settings, long heapBytes) {
    return settings.find(MAX_FILES).map(Long::valueOf).orElse(heapBytes / HEAP_BYTES_PER_FILE);
  }
}
