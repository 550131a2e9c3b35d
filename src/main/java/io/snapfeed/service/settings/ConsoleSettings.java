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
          "Whether this instance runs the views, which are the `commits` and `tables` topics and"
              + " the local stores that the console reads. `snapfeed console` runs the views in a"
              + " separate process.");
  private static final Setting<Duration> RETENTION =
      new Setting<>(
          "views.retention",
          "0",
          Values::duration,
          "How long the console keeps an event after the feed saw it, and a table after it was"
              + " dropped. `0` keeps both for ever. Use the same value on every instance that runs"
              + " the views.");
  private static final Setting<Duration> TABLES_INTERVAL =
      new Setting<>(
          "views.tables-interval",
          ViewPolicy.DEFAULT.tablesInterval().toSeconds() + "s",
          Values::duration,
          "The commits to a table within this time are merged into one record of the `tables`"
              + " topic, because each record repeats the table's whole schema and all its refs. `0`"
              + " writes a record for every metadata version.");
  private static final Setting<String> JOB_LINKS =
      Setting.family(
          "console.job-link.",
          "Adds a link from a snapshot to the job that wrote it. The value is a URL in which a key"
              + " of the snapshot's summary stands in braces, such as"
              + " `console.job-link.spark=https://spark.example.com/history/{app-id}`.");
  private static final Setting<Integer> MAX_FILES =
      new Setting<>(
          "console.max-files",
          null,
          Values.integer(1, Integer.MAX_VALUE),
          "The console and the API offer time travel and differences only for tables with at most"
              + " this many files. If not set, the limit is one file for every 2 KiB of heap.");
  public static final Setting<Long> MAX_DATA_SIZE =
      new Setting<>(
          "console.max-data-size",
          "64MiB",
          Values.size(1 << 10, 1L << 40),
          "The console shows an event's changed rows only if the data files to read are at most"
              + " this large in total. The files are read again for each page of rows.");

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
