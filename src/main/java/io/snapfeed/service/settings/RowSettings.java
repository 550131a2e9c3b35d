package io.snapfeed.service.settings;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.kafka.follow.StageOptions;
import io.snapfeed.rows.format.AvroRowFormat;
import io.snapfeed.rows.format.ConnectRowFormat;
import io.snapfeed.rows.format.JsonRowFormat;
import io.snapfeed.rows.format.RegistryJson;
import io.snapfeed.rows.format.RowFormat;
import io.snapfeed.rows.format.StoredJson;
import io.snapfeed.rows.layout.ColumnRule;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.stage.RowOptions;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Which tables' row changes are published, and in what shape. */
public final class RowSettings {
  /** A separator that is not inside backquotes. */
  private static final String UNQUOTED = "(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)";

  private static final String RULES =
      "Write each rule as `TABLE:COLUMN,COLUMN`, and separate rules with `;`. `TABLE` may be a"
          + " glob. A rule without `TABLE:` applies to all tables.";

  public static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "rows.tables",
          "",
          TableSettings::globs,
          "Names or globs of the tables whose [row changes](rows.md) are published. If not set, the"
              + " feed opens no data file.");
  public static final Setting<Boolean> ENABLED =
      new Setting<>(
          "rows.enabled",
          "true",
          Values::flag,
          "Whether `run` publishes the row changes. Set it to `false` if `snapfeed rows` publishes"
              + " them instead.");
  private static final Setting<RowOptions.RowStart> START =
      new Setting<>(
          "rows.start",
          "snapshot",
          Values.choice(RowOptions.RowStart.class),
          "Where row changes start for a table that already exists when you add it to"
              + " `rows.tables`. `snapshot` publishes the current rows and then the changes."
              + " `earliest` starts at the table's first event in the log. `now` publishes only new"
              + " changes.");
  private static final Setting<RowOptions.OnLoss> ON_LOSS =
      new Setting<>(
          "rows.on-loss",
          "stop",
          Values.choice(RowOptions.OnLoss.class),
          "What happens when a table's row changes cannot be computed, such as after a drop or"
              + " after snapshot expiry. `stop` stops the table's row changes until you run"
              + " `snapfeed restate`. `restate` publishes a truncation and then all rows.");
  private static final Setting<RowOptions.OnSchema> ON_SCHEMA =
      new Setting<>(
          "rows.on-schema",
          "follow",
          Values.choice(RowOptions.OnSchema.class),
          "What happens after a schema change that would make a copy wrong if the copy matches"
              + " columns by name: a renamed column, a column name that is used again, or a new"
              + " column with a default. `follow` logs a warning and continues. `stop` and"
              + " `restate` work as for `rows.on-loss`.");
  private static final Setting<RowOptions.Compactions> COMPACTIONS =
      new Setting<>(
          "rows.compactions",
          "verify",
          Values.choice(RowOptions.Compactions.class),
          "`verify` compares the rows before and after a compaction, and publishes and reports any"
              + " difference. `trust` assumes that a compaction changes no rows, and reads none of"
              + " its files.");
  private static final Setting<Encoding> FORMAT =
      new Setting<>(
          "rows.format",
          "json",
          Values.choice(Encoding.class),
          "The format of row changes. `json` is JSON without a schema. `connect` is JSON for Kafka"
              + " Connect's `JsonConverter`. `avro` uses Confluent's framing and needs"
              + " `registry.url`.");
  public static final Setting<Integer> PARTITIONS =
      new Setting<>(
          "rows.partitions",
          "1",
          Values.integer(1, 10_000),
          "The number of partitions with which the feed creates a table's row topic. A table"
              + " without a key uses one partition.");
  private static final Setting<List<ColumnRule>> KEY =
      new Setting<>(
          "rows.key",
          "",
          RowSettings::rules,
          "The columns that form a row's key, instead of the table's identifier fields. "
              + RULES
              + " The first rule that matches a table applies.");
  private static final Setting<List<ColumnRule>> EXCLUDE =
      new Setting<>(
          "rows.columns.exclude",
          "",
          RowSettings::rules,
          "Columns to leave out of row changes. Write the rules as for `rows.key`. Every rule that"
              + " matches a table applies.");
  private static final Setting<List<ColumnRule>> MASK =
      new Setting<>(
          "rows.columns.mask",
          "",
          RowSettings::rules,
          "Columns whose values are replaced by a keyed hash. Write the rules as for `rows.key`.");
  private static final Setting<String> MASK_SECRET =
      Setting.text(
          "rows.columns.mask-secret",
          "The secret key for the hashes of `rows.columns.mask`. It must have at least 16"
              + " characters.");
  private static final Setting<Long> MEMORY =
      new Setting<>(
          "rows.memory",
          null,
          Values.size(1 << 20, 1L << 40),
          "How much heap is used to compare rows. Rows that do not fit spill to the data directory."
              + " The default and the maximum are a quarter of the heap.");
  public static final Setting<Long> CACHE_SIZE =
      new Setting<>(
          "rows.cache-size",
          "1GiB",
          Values.size(0, 1L << 40),
          "The size of a cache in the data directory. The cache holds the data files that deletes"
              + " refer to, so that frequent upserts do not fetch the same files for each commit."
              + " `0` turns the cache off.");

  public static final Setting<Integer> WORKERS =
      new Setting<>(
          "rows.workers",
          "16",
          Values.integer(4, 256),
          "How many tables are read for row changes at once. Only a few large commits are read at"
              + " the same time.");

  static final List<Setting<?>> ALL =
      List.of(
          TABLES,
          ENABLED,
          START,
          ON_LOSS,
          ON_SCHEMA,
          COMPACTIONS,
          FORMAT,
          PARTITIONS,
          KEY,
          EXCLUDE,
          MASK,
          MASK_SECRET,
          MEMORY,
          CACHE_SIZE,
          WORKERS);

  private static final int MIN_SECRET_LENGTH = 16;

  private enum Encoding {
    JSON,
    CONNECT,
    AVRO
  }

  private RowSettings() {}

  /** Whether {@code run} publishes row changes. */
  public static boolean areOn(Settings settings) {
    return settings.get(ENABLED) && !settings.get(TABLES).isEmpty();
  }

  /** Contacts nothing. */
  public static RowOptions options(Settings settings) {
    return new RowOptions(
        settings.get(TABLES),
        settings.get(START),
        settings.get(ON_LOSS),
        settings.get(ON_SCHEMA),
        settings.get(COMPACTIONS),
        columns(settings),
        settings.get(PARTITIONS),
        format(settings),
        settings.get(FeedSettings.MAX_BACKOFF));
  }

  public static ColumnRules columns(Settings settings) {
    String secret = settings.find(MASK_SECRET).orElse("");
    if (!settings.get(MASK).isEmpty() && secret.length() < MIN_SECRET_LENGTH) {
      throw new UsageException(
          "rows.columns.mask needs rows.columns.mask-secret, of at least %d characters. Without a secret anybody could find a masked value by hashing guesses."
              .formatted(MIN_SECRET_LENGTH));
    }
    return new ColumnRules(settings.get(KEY), settings.get(EXCLUDE), settings.get(MASK), secret);
  }

  /** Reads stored row changes of any format. */
  public static StoredJson decoder(Settings settings) {
    return new RegistryJson(FormatSettings.rowSubjects(settings).orElse(null));
  }

  /** Every table glob of the settings, with its setting's key. */
  public static List<Map.Entry<String, Glob>> globs(Settings settings) {
    List<Map.Entry<String, Glob>> globs = new ArrayList<>();
    settings.get(TABLES).forEach(glob -> globs.add(Map.entry(TABLES.key(), glob)));
    for (Setting<List<ColumnRule>> setting : List.of(KEY, EXCLUDE, MASK)) {
      settings.get(setting).forEach(rule -> globs.add(Map.entry(setting.key(), rule.tables())));
    }
    return globs;
  }

  public static long memoryBytes(Settings settings, long heapBytes) {
    return Math.min(heapBytes / 4, settings.find(MEMORY).orElse(Long.MAX_VALUE));
  }

  public static StageOptions stage(Settings settings, String instanceName, long heapBytes) {
    long memory = memoryBytes(settings, heapBytes);
    return new StageOptions(
        new RowTopics(settings.get(KafkaSettings.PREFIX)).stage(),
        "Row changes",
        settings.get(TABLES).stream().map(Glob::pattern).sorted().toList().toString(),
        instanceName,
        settings.find(KafkaSettings.REPLICAS),
        settings.get(WORKERS),
        (int) Math.min(settings.get(FeedSettings.TRANSACTION_SIZE), memory / 64),
        Math.min(8 << 20, memory / 32),
        settings.get(FeedSettings.STATUS),
        settings.get(FeedSettings.MAX_BACKOFF),
        settings.secrets()::scrub);
  }

  private static RowFormat format(Settings settings) {
    return switch (settings.get(FORMAT)) {
      case JSON -> new JsonRowFormat();
      case CONNECT -> new ConnectRowFormat();
      case AVRO ->
          new AvroRowFormat(
              FormatSettings.rowSubjects(settings)
                  .orElseThrow(
                      () ->
                          new UsageException(
                              "rows.format=avro needs registry.url. Without a registry, use"
                                  + " rows.format=connect, whose records hold their schema.")));
    };
  }

  private static List<ColumnRule> rules(String text) {
    return Pattern.compile(";" + UNQUOTED)
        .splitAsStream(text)
        .filter(rule -> !rule.isBlank())
        .map(RowSettings::rule)
        .toList();
  }

  /** The columns follow the last colon, since a location may hold one. */
  private static ColumnRule rule(String text) {
    int colon =
        Pattern.compile(":" + UNQUOTED)
            .matcher(text)
            .results()
            .mapToInt(MatchResult::start)
            .max()
            .orElse(-1);
    String table = colon < 0 ? "*" : text.substring(0, colon).strip();
    List<String> columns = Values.list(text.substring(colon + 1).strip());
    if (table.isEmpty()
        || columns.isEmpty()
        || table.matches("[^`]*,.*")
        || columns.get(0).startsWith("//")) {
      throw new IllegalArgumentException(
          "expected rules such as lake.shop.orders:id,region, with a semicolon between them");
    }
    return new ColumnRule(
        new Glob(TableArgument.name(table)),
        columns.stream().map(name -> name.replace("`", "")).toList());
  }
}
