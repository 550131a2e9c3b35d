package io.snapfeed.cli.rows;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.options.PointArgument;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.options.TimeOptions;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.rows.format.ChangeEncoder;
import io.snapfeed.rows.format.ChangeSource;
import io.snapfeed.rows.format.JsonRowFormat;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.service.ChangeQuery;
import io.snapfeed.service.Units;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowText;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "changes",
    header = "Print the rows that changed in one table, without Kafka.",
    description =
        "Compares the rows at two points that the table still holds. By default, these are the"
            + " points before and after the last commit. In the text output, + marks a new row, - a"
            + " deleted row and ~ an updated row. The settings rows.key, rows.columns.exclude and"
            + " rows.columns.mask apply.",
    footer = {
      "snapfeed changes /data/warehouse/db/orders",
      "snapfeed changes lake.db.orders '1h ago' --config snapfeed.properties",
      "snapfeed changes /data/warehouse/db/orders close-q1 main --csv > changes.csv"
    })
public final class ChangesCommand implements Runnable {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(4);

  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description =
          "The table: its folder, one of its metadata files, or its name in a catalog that the"
              + " settings define.")
  private String table = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FROM",
      description =
          "The point to compare from: a snapshot id, a branch or tag, or a time such as "
              + TimeOptions.FORMS
              + ". Default: the point before the last commit to main.")
  private @Nullable String from;

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "TO",
      description = "The point to compare to, written like FROM. Default: main.")
  private @Nullable String to;

  @Mixin private TimeOptions times;
  @Mixin private OutputOptions output;
  @Mixin private SettingsOptions options;

  @Override
  public void run() {
    output.check();
    Point start = point(from);
    Point end = point(to);
    ScheduledExecutorService timer = Threads.timer("progress");
    try (ChangeQuery query = new ChangeQuery(options.load(), table)) {
      ChangeQuery.Result result = query.between(start, end);
      try (RangeChanges changes = result.changes()) {
        long everyMs = PROGRESS_INTERVAL.toMillis();
        var unused =
            timer.scheduleWithFixedDelay(
                () -> showProgress(changes), everyMs, everyMs, TimeUnit.MILLISECONDS);
        output.remark(
            "%s from %s to %s"
                .formatted(result.table(), name(result.range().from()), name(result.range().to())));
        output.remark(ChangeLines.summary(print(changes, result.source())));
      }
    } finally {
      timer.shutdownNow();
      Terminal.flush();
    }
  }

  private @Nullable Point point(@Nullable String text) {
    return text == null ? null : PointArgument.parse(text, times, TimeSource.WRITER);
  }

  /** Returns the counts by op. */
  private Map<String, Long> print(RangeChanges changes, ChangeSource source) {
    RowField row = changes.row();
    ChangeEncoder json = new JsonRowFormat().encoder("", row, null, source);
    Map<String, Long> counts = new HashMap<>();
    AtomicLong position = new AtomicLong();
    boolean isCsv = !output.isJson() && !output.isForPeople();
    if (isCsv) {
      OutputOptions.csvLine(
          Stream.concat(
              Stream.of("op"),
              Stream.of("before.", "after.")
                  .flatMap(side -> row.children().stream().map(field -> side + field.name()))));
    }
    changes.read(
        change -> {
          counts.merge(change.op().toString(), 1L, Long::sum);
          if (isCsv) {
            OutputOptions.csvLine(
                Stream.concat(
                    Stream.of(change.op().toString()),
                    Stream.concat(cells(row, change.before()), cells(row, change.after()))));
            return true;
          }
          byte[] envelope = json.value(change, position.incrementAndGet(), source.changedAtMs());
          if (output.isJson()) {
            Terminal.line(envelope);
          } else {
            Terminal.line(ChangeLines.of(ChangeLines.envelope(envelope)));
          }
          return true;
        });
    return counts;
  }

  private static Stream<String> cells(RowField type, byte @Nullable [] row) {
    List<@Nullable String> texts =
        row == null ? Collections.nCopies(type.children().size(), null) : RowText.cells(type, row);
    return texts.stream().map(text -> requireNonNullElse(text, ""));
  }

  private static String name(@Nullable SnapshotInfo snapshot) {
    return snapshot == null
        ? "no rows"
        : "snapshot " + snapshot.snapshotId() + " (" + Units.time(snapshot.timestampMs()) + ")";
  }

  private static void showProgress(RangeChanges changes) {
    Terminal.note(
        "Read %d%% of up to %s"
            .formatted((int) (100 * changes.progress()), Units.bytes(changes.bytes())));
  }
}
