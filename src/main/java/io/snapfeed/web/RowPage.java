package io.snapfeed.web;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some of an event's changed rows. Every value is text, so that no client rounds a number.
 *
 * @param offset how many changes come before these
 * @param counts of all pages, by op; null if too many follow this page to count them
 */
record RowPage(
    int schemaId,
    List<EventRows.Heading> columns,
    long offset,
    List<Row> rows,
    @Nullable Map<String, Long> counts,
    @Nullable String nextCursor) {
  static final int MAX_CELL_CHARACTERS = 1000;

  /** How many changes after a page are read only to count them. */
  static final int MAX_COUNTED = 100_000;

  /** A page of large rows ends early, after about this much. */
  private static final int PAGE_CHARACTERS = 1 << 20;

  private static final int CHARACTERS_AROUND_CELL = 12;

  /** The start of a value, and how many characters of it are left out. */
  record Cell(String text, @JsonInclude(NON_DEFAULT) int omitted) {
    static @Nullable Cell of(@Nullable String value) {
      if (value == null) {
        return null;
      }
      int omitted = Math.max(0, value.codePointCount(0, value.length()) - MAX_CELL_CHARACTERS);
      return new Cell(
          omitted == 0
              ? value
              : value.substring(0, value.offsetByCodePoints(0, MAX_CELL_CHARACTERS)),
          omitted);
    }
  }

  /** In an update, {@code changed} has the indexes of the cells whose whole values differ. */
  record Row(
      String op,
      @Nullable List<@Nullable Cell> before,
      @Nullable List<@Nullable Cell> after,
      List<Integer> changed) {
    static Row of(EventRows.ChangedRow change) {
      List<@Nullable String> before = change.before();
      List<@Nullable String> after = change.after();
      return new Row(
          change.op(),
          cells(before),
          cells(after),
          before == null || after == null ? List.of() : differences(before, after));
    }

    private static List<Integer> differences(
        List<@Nullable String> before, List<@Nullable String> after) {
      return IntStream.range(0, after.size())
          .filter(i -> !Objects.equals(before.get(i), after.get(i)))
          .boxed()
          .toList();
    }

    private static @Nullable List<@Nullable Cell> cells(@Nullable List<@Nullable String> values) {
      if (values == null) {
        return null;
      }
      List<@Nullable Cell> cells = new ArrayList<>();
      for (String value : values) {
        cells.add(Cell.of(value));
      }
      return cells;
    }

    private long characters() {
      return Stream.of(before, after)
          .filter(Objects::nonNull)
          .flatMap(List::stream)
          .mapToLong(cell -> CHARACTERS_AROUND_CELL + (cell == null ? 0 : cell.text().length()))
          .sum();
    }
  }

  static RowPage read(EventRows.Changes changes, long offset, int limit) {
    Filler page = new Filler(offset, limit);
    changes.read(page::offer);
    long end = offset + page.rows.size();
    return new RowPage(
        changes.schemaId(),
        changes.headings(),
        offset,
        page.rows,
        page.wantsMore() ? page.counts : null,
        page.seen > end ? PageToken.text(end, changes.schemaId()) : null);
  }

  /** Keeps the changes of one page, and counts those around it. */
  private static final class Filler {
    private final long offset;
    private final int limit;
    private final List<Row> rows = new ArrayList<>();
    private final Map<String, Long> counts = new TreeMap<>(Map.of("c", 0L, "u", 0L, "d", 0L));
    private long seen;
    private long characters;

    Filler(long offset, int limit) {
      this.offset = offset;
      this.limit = limit;
    }

    boolean offer(EventRows.ChangedRow change) {
      counts.merge(change.op(), 1L, Long::sum);
      if (seen++ >= offset && rows.size() < limit && characters < PAGE_CHARACTERS) {
        Row row = Row.of(change);
        rows.add(row);
        characters += row.characters();
      }
      return wantsMore();
    }

    boolean wantsMore() {
      return seen - offset - rows.size() <= MAX_COUNTED;
    }
  }
}
