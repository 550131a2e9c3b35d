package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.event.TableSchema;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.TableArgument;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    header = "List a table's files at any point in its history.",
    description =
        "Prints the data files and delete files that the table had, ordered by path, and reads only"
            + " the feed's log. With --json or --csv, standard output holds only the files; the"
            + " point and its totals go to standard error.",
    footer = {
      "snapfeed replay lake.db.orders --at '2026-03-31 23:59:59' --zone Europe/Oslo",
      "snapfeed replay lake.db.orders --snapshot 6512397028491 --json",
      "snapfeed replay lake.db.orders --ref q1-close --archive s3://audit/snapfeed"
    })
public final class ReplayCommand implements Runnable {
  static final String TABLE = "The table's name or location, as the feed's records give it.";

  @Parameters(paramLabel = "TABLE", description = TABLE)
  private String table = "";

  @Option(
      names = "--summary",
      order = 29,
      description = "Print the point, its totals and its schema, without the files.")
  private boolean summary;

  @Mixin private AnyPointOptions points;
  @Mixin private OutputOptions output;
  @Mixin private HistoryOptions options;

  @Override
  public void run() {
    output.check();
    Point point = points.point();
    try (LogSources sources = options.open()) {
      ReplayedTable state = options.history(sources, table).stateAt(point);
      ResolvedPoint position = state.position();
      String name = TableArgument.name(table);
      output.remark("Table:   " + name + " at " + point);
      output.remark("Point:   " + AuditFields.describe(position, name));
      output.remark("Totals:  " + AuditFields.describe(state.totals()));
      output.remark(
          "Schema:  "
              + (position.schema() == null ? "not in the log" : columns(position.schema())));
      sources.notes(position.notes()).forEach(note -> output.remark("Note:    " + note));
      if (!summary) {
        output.remark("");
        output.print(state.files(), AuditFields.file(output), new FileLine());
      } else if (!output.isForPeople()) {
        output.print(List.of(state), summaryFields(point));
      }
      Terminal.flush();
    }
  }

  private List<Field<ReplayedTable>> summaryFields(Point point) {
    List<Field<ReplayedTable>> fields = new ArrayList<>();
    fields.add(Field.shown("table", state -> state.position().table()));
    fields.add(Field.shown("asked", state -> point.toString()));
    fields.addAll(AuditFields.within("", AuditFields.POSITION, ReplayedTable::position));
    fields.addAll(AuditFields.within("", AuditFields.TOTALS, ReplayedTable::totals));
    fields.add(
        Field.shown(
            "schema",
            state -> {
              TableSchema schema = state.position().schema();
              return schema == null || output.isJson() ? schema : columns(schema);
            }));
    fields.add(Field.shown("uncounted_files", state -> state.totals().uncountedFiles()));
    return fields;
  }

  private static String columns(TableSchema schema) {
    Map<Integer, String> paths = schema.paths();
    return schema.columns().stream()
        .map(
            column ->
                paths.get(column.id())
                    + " "
                    + column.type()
                    + (column.required() ? " not null" : ""))
        .collect(Collectors.joining(", "));
  }
}
