package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.PointArgument;
import io.snapfeed.cli.options.TimeOptions;
import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.event.Column;
import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.Counts;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Ref;
import io.snapfeed.replay.Difference;
import io.snapfeed.replay.FileRow;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.TableArgument;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    header = "Show how a table differs between two points in its history.",
    description =
        "Compares files, partitions and columns, and reads only the feed's log. A point is "
            + PointArgument.FORMS
            + ". The exit status is 0 even if the points differ, unless you give --exit-code.",
    footer = {
      "snapfeed diff lake.db.orders 2026-04-01 main",
      "snapfeed diff lake.db.orders q1-close 'main@3d ago' --csv",
      "snapfeed diff lake.db.orders seq:12 6512397028491573311 --show partitions"
    })
public final class DiffCommand implements Callable<Integer> {
  enum Section {
    SUMMARY,
    COLUMNS,
    PARTITIONS,
    FILES
  }

  @Parameters(index = "0", paramLabel = "TABLE", description = ReplayCommand.TABLE)
  private String table = "";

  @Parameters(index = "1", paramLabel = "FROM", description = "The point to compare from.")
  private String from = "";

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "TO",
      description = "The point to compare to. Default: main.")
  private String to = Ref.MAIN;

  @Option(
      names = "--show",
      paramLabel = "WHAT",
      order = 1,
      description =
          "Show only one part: summary, columns, partitions or files. Default: all parts, or files"
              + " with --json and --csv.")
  private @Nullable Section only;

  @Option(
      names = "--exit-code",
      order = 2,
      description = "Exit with status 1 if files or columns differ.")
  private boolean exitCode;

  @Option(names = "--clock", paramLabel = "CLOCK", order = 19, description = PointOptions.CLOCK)
  private TimeSource clock = TimeSource.WRITER;

  @Mixin private TimeOptions times;
  @Mixin private OutputOptions output;
  @Mixin private HistoryOptions options;

  @Override
  public Integer call() {
    output.check();
    Point start = PointArgument.parse(from, times, clock);
    Point end = PointArgument.parse(to, times, clock);
    try (LogSources sources = options.open()) {
      Difference difference = options.history(sources, table).difference(start, end);
      String name = TableArgument.name(table);
      output.remark("From:     " + start + ": " + AuditFields.describe(difference.from(), name));
      output.remark("To:       " + end + ": " + AuditFields.describe(difference.to(), name));
      output.remark("Added:    " + AuditFields.describe(difference.counts().added()));
      output.remark("Removed:  " + AuditFields.describe(difference.counts().removed()));
      Stream.of(difference.from(), difference.to())
          .flatMap(position -> sources.notes(position.notes()).stream())
          .distinct()
          .forEach(note -> output.remark("Note:     " + note));
      difference.twoTablesNote().ifPresent(note -> output.remark("Note:     " + note));
      List<Section> sections =
          only != null
              ? List.of(only)
              : output.isForPeople() ? List.of(Section.values()) : List.of(Section.FILES);
      sections.forEach(section -> print(section, difference));
      return exitCode && (difference.files().size() > 0 || !difference.columns().isEmpty()) ? 1 : 0;
    }
  }

  private void print(Section section, Difference difference) {
    switch (section) {
      case SUMMARY ->
          print(output.isForPeople() ? List.of() : List.of(difference), summaryFields());
      case COLUMNS ->
          print(
              difference.columns(),
              List.of(
                  Field.shown("column", ColumnChange::path),
                  Field.shown("changes", ColumnChange::kinds),
                  Field.shown("before", change -> column(change.before())),
                  Field.shown("after", change -> column(change.after()))));
      case PARTITIONS -> print(difference.partitions(), partitionFields());
      case FILES -> print(FileRow.of(difference.files()), fileFields());
    }
  }

  private <T> void print(List<T> rows, List<Field<T>> fields) {
    if (!rows.isEmpty()) {
      output.remark("");
    }
    output.print(rows, fields);
  }

  private @Nullable Object column(@Nullable Column column) {
    return column == null || output.isJson()
        ? column
        : column.name() + " " + column.type() + (column.required() ? " not null" : "");
  }

  private List<Field<Difference>> summaryFields() {
    List<Field<Difference>> fields =
        new ArrayList<>(AuditFields.within("from_", AuditFields.POSITION, Difference::from));
    fields.addAll(AuditFields.within("to_", AuditFields.POSITION, Difference::to));
    fields.addAll(
        AuditFields.within(
            "added_", AuditFields.TOTALS, difference -> difference.counts().added()));
    fields.addAll(
        AuditFields.within(
            "removed_", AuditFields.TOTALS, difference -> difference.counts().removed()));
    fields.add(Field.shown("updated_files", difference -> difference.counts().updatedFiles()));
    fields.add(Field.shown("from_table", difference -> difference.from().table()));
    fields.add(Field.shown("to_table", difference -> difference.to().table()));
    fields.addAll(AuditFields.uncounted(output, Difference::counts));
    return fields;
  }

  private List<Field<PartitionChange>> partitionFields() {
    List<Field<PartitionChange>> fields =
        new ArrayList<>(
            List.of(
                Field.shown("partition", PartitionChange::partition),
                Field.detail("spec_id", PartitionChange::specId)));
    fields.addAll(
        AuditFields.within(
            output.isForPeople() ? "+" : "added_", AuditFields.TOTALS, PartitionChange::added));
    fields.addAll(
        AuditFields.within(
            output.isForPeople() ? "-" : "removed_", AuditFields.TOTALS, PartitionChange::removed));
    fields.addAll(
        AuditFields.uncounted(output, change -> new Counts(change.added(), change.removed(), 0)));
    return fields;
  }

  private List<Field<FileRow>> fileFields() {
    List<Field<FileRow>> fields = new ArrayList<>(List.of(Field.shown("action", FileRow::action)));
    fields.addAll(AuditFields.within("", AuditFields.file(output), FileRow::file));
    return fields;
  }
}
