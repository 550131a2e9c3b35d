package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class RowPageTest {
  private record Created(List<String> after) implements EventRows.ChangedRow {
    @Override
    public String op() {
      return "c";
    }

    @Override
    public List<String> before() {
      return null;
    }
  }

  /** So many new rows of one cell. */
  private record Repeated(long count, String value) implements EventRows.Changes {
    @Override
    public int schemaId() {
      return 7;
    }

    @Override
    public List<EventRows.Heading> headings() {
      return List.of(new EventRows.Heading("note", "string", false, false));
    }

    @Override
    public void read(Predicate<EventRows.ChangedRow> sink) {
      long given = 0;
      while (given < count && sink.test(new Created(List.of(value)))) {
        given++;
      }
    }

    @Override
    public void close() {}
  }

  @Test
  void changesAreCountedOnlyIfTheirEndIsNear() {
    long countable = 10 + RowPage.MAX_COUNTED;

    assertThat(RowPage.read(new Repeated(countable, "x"), 0, 10).counts())
        .containsEntry("c", countable);
    RowPage endless = RowPage.read(new Repeated(Long.MAX_VALUE, "x"), 0, 10);
    assertThat(endless.counts()).isNull();
    assertThat(endless.nextCursor()).isEqualTo("10-7");
  }

  @Test
  void aFullLastPageAndAPagePastTheEndHaveNoCursor() {
    assertThat(RowPage.read(new Repeated(20, "x"), 10, 10).nextCursor()).isNull();
    RowPage past = RowPage.read(new Repeated(20, "x"), Long.MAX_VALUE, 10);
    assertThat(past.rows()).isEmpty();
    assertThat(past.nextCursor()).isNull();
  }

  @Test
  void aPageOfLargeRowsEndsEarlyAndTheNextGoesOnThere() {
    RowPage page = RowPage.read(new Repeated(3000, "x".repeat(5000)), 0, 2000);

    assertThat(page.rows()).hasSizeBetween(100, 1999);
    assertThat(page.nextCursor()).isEqualTo(page.rows().size() + "-7");
  }

  @Test
  void aCutSplitsNoCharacter() {
    String face = Character.toString(0x1F600);

    assertThat(RowPage.Cell.of("a" + face.repeat(RowPage.MAX_CELL_CHARACTERS + 2)))
        .isEqualTo(new RowPage.Cell("a" + face.repeat(RowPage.MAX_CELL_CHARACTERS - 1), 3));
  }
}
