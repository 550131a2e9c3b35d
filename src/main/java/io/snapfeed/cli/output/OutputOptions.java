package io.snapfeed.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.error.UsageException;
import io.snapfeed.web.Csv;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose how results are printed, and the printing. */
public final class OutputOptions {
  /** Columns are as wide as the first rows need, so that a million rows take no memory. */
  private static final int ROWS_MEASURED = 1000;

  @Option(names = "--json", order = 30, description = "Print JSON Lines.")
  private boolean json;

  @Option(names = "--csv", order = 31, description = "Print CSV with a header line.")
  private boolean csv;

  /** Refuses flags that conflict, before any work is done. */
  public void check() {
    if (json && csv) {
      throw new UsageException("Give --json or --csv, not both.");
    }
  }

  public boolean isJson() {
    return json;
  }

  public boolean isForPeople() {
    return !json && !csv;
  }

  /** Prints a remark on the results: above a table, or on standard error with JSON or CSV. */
  public void remark(String line) {
    if (isForPeople()) {
      Terminal.line(line);
    } else if (!line.isEmpty()) {
      Terminal.note(Terminal.printable(line));
    }
  }

  public <T> void print(List<T> rows, List<Field<T>> fields) {
    print(
        rows,
        fields,
        row -> {
          Map<String, @Nullable Object> object = new LinkedHashMap<>();
          fields.forEach(field -> object.put(field.name(), field.value().apply(row)));
          return Json.write(object);
        });
  }

  /** The same for rows that have a JSON form of their own. */
  public <T> void print(List<T> rows, List<Field<T>> fields, Function<T, byte[]> toJson) {
    if (json) {
      rows.forEach(row -> Terminal.line(toJson.apply(row)));
    } else if (csv) {
      csvLine(fields.stream().map(Field::name));
      rows.forEach(row -> csvLine(fields.stream().map(field -> field.text(row))));
    } else if (!rows.isEmpty()) {
      table(rows, fields.stream().filter(Field::brief).toList());
    }
    Terminal.flush();
  }

  /** A file keeps every character; a terminal must not obey any. */
  @SuppressWarnings(
      "SystemConsoleNull") // Where there is always a console, control characters are always spelled
  // out.
  public static void csvLine(Stream<String> cells) {
    Terminal.line(
        Csv.line(System.console() == null ? cells : cells.map(Terminal::printable))
            .getBytes(UTF_8));
  }

  private static <T> void table(List<T> rows, List<Field<T>> fields) {
    List<T> measured = rows.subList(0, Math.min(rows.size(), ROWS_MEASURED));
    List<Column<T>> columns =
        fields.stream()
            .filter(
                field ->
                    rows.size() > measured.size()
                        || measured.stream().anyMatch(row -> !field.text(row).isEmpty()))
            .map(field -> Column.fitting(field, measured))
            .toList();
    tableLine(columns, field -> field.name().replace('_', ' ').toUpperCase(Locale.ROOT));
    rows.forEach(row -> tableLine(columns, field -> field.text(row)));
  }

  private static <T> void tableLine(List<Column<T>> columns, Function<Field<T>, String> cell) {
    Terminal.line(
        columns.stream()
            .map(column -> column.pad(cell.apply(column.field())))
            .collect(Collectors.joining("  "))
            .stripTrailing());
  }

  private record Column<T>(Field<T> field, int width, boolean numeric) {
    static <T> Column<T> fitting(Field<T> field, List<T> rows) {
      int widest =
          rows.stream()
              .mapToInt(row -> Terminal.printable(field.text(row)).length())
              .max()
              .orElse(0);
      return new Column<>(
          field,
          Math.max(widest, field.name().length()),
          rows.stream().anyMatch(row -> field.value().apply(row) instanceof Number));
    }

    String pad(String text) {
      String printable = Terminal.printable(text);
      String padding = " ".repeat(Math.max(0, width - printable.length()));
      return numeric ? padding + printable : printable + padding;
    }
  }
}
