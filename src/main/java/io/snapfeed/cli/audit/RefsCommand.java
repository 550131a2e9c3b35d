package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.Retention;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.service.Units;
import io.snapfeed.service.audit.LogSources;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "refs",
    header = "List a table's branches and tags, now or in the past.",
    description =
        "Reads only the feed's log. Where no retention is shown, the table's default retention"
            + " applies.",
    footer = {
      "snapfeed refs lake.db.orders",
      "snapfeed refs lake.db.orders --at 2026-04-01 --json"
    })
public final class RefsCommand implements Runnable {
  @Parameters(paramLabel = "TABLE", description = ReplayCommand.TABLE)
  private String table = "";

  @Mixin private PointOptions points;
  @Mixin private OutputOptions output;
  @Mixin private HistoryOptions options;

  @Override
  public void run() {
    output.check();
    Point point = points.on(Ref.MAIN);
    try (LogSources sources = options.open()) {
      ResolvedPoint position = options.history(sources, table).resolve(point);
      output.remark(
          "%s has %s as of record %d%s"
              .formatted(
                  position.table(),
                  Units.count(position.refs().size(), "ref"),
                  position.sequence(),
                  point instanceof Point.Time ? ", at " + point : ""));
      sources.notes(position.notes()).forEach(note -> output.remark("Note: " + note));
      output.remark("");
      output.print(
          position.refs(),
          List.of(
              Field.shown("name", RefState::name),
              Field.shown("type", RefState::type),
              Field.shown("snapshot_id", ref -> Field.id(ref.snapshot().snapshotId())),
              age("max_ref_age", Retention::maxRefAgeMs),
              age("max_snapshot_age", Retention::maxSnapshotAgeMs),
              Field.shown("min_snapshots_to_keep", ref -> ref.retention().minSnapshotsToKeep())));
    }
  }

  private Field<RefState> age(String name, Function<Retention, @Nullable Long> millis) {
    return output.isForPeople()
        ? Field.shown(
            name,
            ref ->
                Optional.ofNullable(millis.apply(ref.retention())).map(Units::exactly).orElse(null))
        : Field.shown(name + "_ms", ref -> millis.apply(ref.retention()));
  }
}
