package io.snapfeed.service.settings;

import io.snapfeed.event.Glob;
import io.snapfeed.feed.poll.FeedOptions;
import io.snapfeed.feed.watch.Schedule;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.kafka.publish.PublisherOptions;
import io.snapfeed.service.TableSources;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What the feed publishes, and how often it looks. */
public final class FeedSettings {
  /** Changes that weigh less than this many files never earn a baseline. */
  private static final long MIN_BASELINE_WEIGHT = 10_000;

  public static final Setting<Start> START =
      new Setting<>(
          "start",
          "current",
          FeedSettings::start,
          "Where a table begins that existed before the feed first ran: `current` (a baseline, then"
              + " changes), `earliest` (all history that is still readable), `now` (changes only,"
              + " so replay needs a later baseline), a snapshot id, or a time such as `2026-03-31"
              + " 23:59:00` (UTC) or `3d ago`. A table created later is read from its beginning.");
  static final Setting<List<Glob>> FOLLOW =
      new Setting<>(
          "follow",
          "main",
          FeedSettings::globs,
          "Names or globs of the branches whose moves list files and that get baselines. Main"
              + " always is one.");
  static final Setting<Duration> POLL =
      new Setting<>(
          "poll.interval",
          "1s",
          Values::positiveDuration,
          "How often each table is checked. An idle table costs about one request each time.");
  static final Setting<Duration> DISCOVERY =
      new Setting<>(
          "discovery.interval",
          "30s",
          Values::positiveDuration,
          "How often catalogs and warehouses are listed for new tables. A catalog that gives all"
              + " its pointers at once is listed with every poll.");
  public static final Setting<Duration> STATUS =
      new Setting<>(
          "status.interval",
          "15s",
          Values::positiveDuration,
          "How often every table's status is published. A change of state is published at once.");
  static final Setting<Duration> KEEP_DROPPED =
      new Setting<>(
          "status.keep-dropped",
          "1h",
          Values::duration,
          "How long a dropped table keeps its status. Its history and cursor stay.");
  public static final Setting<Duration> MAX_BACKOFF =
      new Setting<>(
          "retry.max-backoff",
          "30s",
          Values::positiveDuration,
          "The longest wait before a failing table or catalog is tried again.");
  static final Setting<Integer> WORKERS =
      new Setting<>(
          "workers",
          "32",
          Values.integer(1, 1024),
          "How many tables of one catalog are polled at once. New tables get half as many threads"
              + " again, and failing ones a quarter.");
  static final Setting<Duration> GAP_GRACE =
      new Setting<>(
          "gap.grace",
          "1m",
          Values::duration,
          "How long a file that the metadata still names may be missing, or a catalog may serve an"
              + " older version, before the feed publishes a gap and goes on.");
  static final Setting<Duration> DROP_GRACE =
      new Setting<>(
          "drop.grace",
          "0",
          Values::duration,
          "How long a table must stay \"not found\", within one run, before its drop is published."
              + " It shows as failing meanwhile. For catalogs that hide a table from a caller who"
              + " has lost the right to it.");
  static final Setting<Integer> MAX_VERSIONS =
      new Setting<>(
          "catch-up.max-versions",
          "0",
          Values.integer(0, Integer.MAX_VALUE),
          "The most metadata versions to read in one catch-up; one gap names the rest, whose"
              + " retained snapshots are still announced. 0 reads them all.");
  static final Setting<Duration> BASELINE_AGE =
      new Setting<>(
          "baseline.max-age",
          "7d",
          Values::duration,
          "A table gets a new baseline when its last is this old. Keep it well below the topic's"
              + " retention, if that is finite. 0 turns it off.");
  static final Setting<Long> PART_SIZE =
      new Setting<>(
          "part.size",
          "256KiB",
          Values.size(1, 4 << 20),
          "The rough size of a record. A part holds at least one file.");
  static final Setting<Long> TRANSACTION_SIZE =
      new Setting<>(
          "transaction.size",
          "4MiB",
          Values.size(1, 64 << 20),
          "The rough size of a Kafka transaction. An open one holds up the readers of its"
              + " partitions, so a larger event takes several. A large commit's row changes may"
              + " fill eight times as much.");
  static final Setting<Integer> SHARDS =
      new Setting<>(
          "shards",
          "12",
          Values.integer(1, 1024),
          "How many instances can share the tables. It is fixed when the feed first runs.");
  static final Setting<Boolean> STATISTICS =
      new Setting<>(
          "files.statistics",
          "false",
          Values::flag,
          "Whether files carry their column statistics. The bounds are users' values, and make"
              + " records many times larger.");
  public static final Setting<List<Glob>> REDACT =
      new Setting<>(
          "redact.keys",
          Redaction.DEFAULT_KEYS,
          FeedSettings::globs,
          "Globs of the table properties and summary keys whose values are published as"
              + " `[redacted]`; case is ignored. A password inside a URL, a connection string or"
              + " JSON always is.");
  public static final Setting<List<Glob>> REDACT_EXTRA =
      new Setting<>(
          "redact.extra-keys",
          "",
          FeedSettings::globs,
          "More globs, added to `redact.keys`. They also mark settings whose values are kept out of"
              + " logs, errors and statuses, as passwords, tokens and keys are anyway.");
  public static final Setting<Boolean> TABLE_LABELS =
      new Setting<>(
          "metrics.table-labels",
          "false",
          Values::flag,
          "Whether metrics include a series for each table.");

  static final List<Setting<?>> ALL =
      List.of(
          START,
          FOLLOW,
          POLL,
          DISCOVERY,
          STATUS,
          KEEP_DROPPED,
          MAX_BACKOFF,
          WORKERS,
          GAP_GRACE,
          DROP_GRACE,
          MAX_VERSIONS,
          BASELINE_AGE,
          PART_SIZE,
          TRANSACTION_SIZE,
          SHARDS,
          STATISTICS,
          REDACT,
          REDACT_EXTRA,
          TABLE_LABELS);

  private FeedSettings() {}

  public static FeedOptions options(Settings settings) {
    return new FeedOptions(
        settings.get(START),
        settings.get(FOLLOW),
        new BaselinePolicy(settings.get(BASELINE_AGE).toMillis(), MIN_BASELINE_WEIGHT),
        settings.get(GAP_GRACE),
        settings.get(DROP_GRACE),
        settings.get(MAX_VERSIONS),
        settings.get(PART_SIZE).intValue(),
        settings.get(TRANSACTION_SIZE).intValue(),
        settings.get(STATISTICS));
  }

  public static Redaction redaction(Settings settings) {
    return new Redaction(
        Stream.of(REDACT, REDACT_EXTRA).flatMap(keys -> settings.get(keys).stream()).toList());
  }

  public static Schedule schedule(Settings settings) {
    return new Schedule(
        settings.get(POLL),
        settings.get(DISCOVERY),
        settings.get(STATUS),
        settings.get(KEEP_DROPPED),
        settings.get(MAX_BACKOFF),
        settings.get(WORKERS));
  }

  public static PublisherOptions publisher(Settings settings, String instanceName, boolean once) {
    return new PublisherOptions(
        settings.get(SHARDS),
        settings.get(KafkaSettings.PARTITIONS),
        settings.find(KafkaSettings.REPLICAS),
        settings.get(PART_SIZE).intValue(),
        settings.get(TRANSACTION_SIZE).intValue(),
        instanceName,
        TableSources.scope(settings),
        // Long enough for a rollout, or for the session of an instance that was killed to run out.
        once ? Duration.ofSeconds(15) : Duration.ofMinutes(15));
  }

  /**
   * How old a status may be before its owner counts as silent: three reports, and time to deliver
   * one.
   */
  public static Duration staleAfter(Settings settings) {
    return settings.get(STATUS).multipliedBy(3).plusSeconds(10);
  }

  private static Start start(String text) {
    try {
      if (text.matches("-?\\d+")) {
        return new Start.AtSnapshot(Long.parseLong(text));
      }
      return text.matches("[A-Za-z]+")
          ? Values.choice(Start.Mode.class).apply(text)
          : new Start.AtTime(Values.instant(text, Clock.systemUTC()).toEpochMilli());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "expected current, earliest, now, a snapshot id, or a time such as 2026-03-31 23:59:00 or"
              + " 3d ago",
          e);
    }
  }

  private static List<Glob> globs(String text) {
    return Values.list(text).stream().map(Glob::new).toList();
  }
}
