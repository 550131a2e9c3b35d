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
          "Where the feed starts for a table that existed before the feed first ran. `current`"
              + " publishes a baseline and then the changes. `earliest` publishes all history that"
              + " can still be read. `now` publishes only new changes, so a replay needs a later"
              + " baseline. You can also give a snapshot id, or a time such as `2026-03-31"
              + " 23:59:00` (UTC) or `3d ago`. A table that is created later is always read from"
              + " its beginning.");
  static final Setting<List<Glob>> FOLLOW =
      new Setting<>(
          "follow",
          "main",
          FeedSettings::globs,
          "Names or globs of the branches to follow. A followed branch gets baselines, and the"
              + " events of its moves list the changed files. `main` is always followed.");
  static final Setting<Duration> POLL =
      new Setting<>(
          "poll.interval",
          "1s",
          Values::positiveDuration,
          "How often the feed checks each table for commits. An idle table costs about one request"
              + " for each check.");
  static final Setting<Duration> DISCOVERY =
      new Setting<>(
          "discovery.interval",
          "30s",
          Values::positiveDuration,
          "How often the feed lists catalogs and warehouses to find new tables. A catalog that"
              + " returns the metadata locations of all its tables at once is listed at every"
              + " poll.");
  public static final Setting<Duration> STATUS =
      new Setting<>(
          "status.interval",
          "15s",
          Values::positiveDuration,
          "How often the feed publishes the status of every table. When a table's state changes,"
              + " its status is published at once.");
  static final Setting<Duration> KEEP_DROPPED =
      new Setting<>(
          "status.keep-dropped",
          "1h",
          Values::duration,
          "How long the status of a dropped table is kept. The table's history and cursor are not"
              + " removed.");
  public static final Setting<Duration> MAX_BACKOFF =
      new Setting<>(
          "retry.max-backoff",
          "30s",
          Values::positiveDuration,
          "The longest time that the feed waits before it tries a failing table or catalog again.");
  static final Setting<Integer> WORKERS =
      new Setting<>(
          "workers",
          "32",
          Values.integer(1, 1024),
          "How many tables of one catalog are polled at once. In addition, new tables get half this"
              + " number of threads, and failing tables a quarter.");
  static final Setting<Duration> GAP_GRACE =
      new Setting<>(
          "gap.grace",
          "1m",
          Values::duration,
          "How long the feed waits before it publishes a gap and continues. The wait applies when a"
              + " file that the metadata names is missing, and when a catalog serves an older"
              + " version of a table.");
  static final Setting<Duration> DROP_GRACE =
      new Setting<>(
          "drop.grace",
          "0",
          Values::duration,
          "How long a table must stay \"not found\" before the feed publishes its drop. Meanwhile"
              + " the table is shown as failing, and a restart begins the wait again. Use this for"
              + " a catalog that answers \"not found\" when the feed has lost the right to read a"
              + " table.");
  static final Setting<Integer> MAX_VERSIONS =
      new Setting<>(
          "catch-up.max-versions",
          "0",
          Values.integer(0, Integer.MAX_VALUE),
          "The maximum number of metadata versions that the feed reads to catch up on a table. One"
              + " gap event stands for the unread versions, and their snapshots are still announced"
              + " if the table retains them. `0` means no limit.");
  static final Setting<Duration> BASELINE_AGE =
      new Setting<>(
          "baseline.max-age",
          "7d",
          Values::duration,
          "The feed publishes a new baseline of a table when the last baseline is this old. If the"
              + " events topic has a finite retention, keep this value well below it. `0` turns"
              + " these baselines off.");
  static final Setting<Long> PART_SIZE =
      new Setting<>(
          "part.size",
          "256KiB",
          Values.size(1, 4 << 20),
          "The approximate size of a Kafka record. A larger event is split into parts, and each"
              + " part holds at least one file.");
  static final Setting<Long> TRANSACTION_SIZE =
      new Setting<>(
          "transaction.size",
          "4MiB",
          Values.size(1, 64 << 20),
          "The approximate size of a Kafka transaction. Consumers must wait for an open"
              + " transaction, so a larger event is split over several transactions. For the row"
              + " changes of a large commit, a transaction may be eight times this size.");
  static final Setting<Integer> SHARDS =
      new Setting<>(
          "shards",
          "12",
          Values.integer(1, 1024),
          "How many groups the tables are divided into, and so how many instances can share the"
              + " work. The number cannot be changed after the feed's first run.");
  static final Setting<Boolean> STATISTICS =
      new Setting<>(
          "files.statistics",
          "false",
          Values::flag,
          "Whether events include the column statistics of each file. The lower and upper bounds"
              + " are values from your data, and they make records many times larger.");
  public static final Setting<List<Glob>> REDACT =
      new Setting<>(
          "redact.keys",
          Redaction.DEFAULT_KEYS,
          FeedSettings::globs,
          "Globs of the table properties and snapshot summary keys whose values are published as"
              + " `[redacted]`. Case is ignored. A password inside a URL, a connection string or"
              + " JSON is always redacted.");
  public static final Setting<List<Glob>> REDACT_EXTRA =
      new Setting<>(
          "redact.extra-keys",
          "",
          FeedSettings::globs,
          "More globs, in addition to `redact.keys`. If a glob matches the key of a setting, that"
              + " setting's value is also kept out of logs, errors and statuses. Passwords, tokens"
              + " and keys are always kept out.");
  public static final Setting<Boolean> TABLE_LABELS =
      new Setting<>(
          "metrics.table-labels",
          "false",
          Values::flag,
          "Whether the metrics include a separate series for each table.");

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
