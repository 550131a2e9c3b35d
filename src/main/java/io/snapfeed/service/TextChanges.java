package io.snapfeed.service;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.value.Columns;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowText;
import io.snapfeed.web.EventRows;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The changes of a range with their values as text, for the console. */
record TextChanges(TableSchema schema, RangeChanges changes) implements EventRows.Changes {

  @Override
  public int schemaId() {
    return schema.schemaId();
  }

  @Override
  public List<EventRows.Heading> headings() {
    Map<Integer, Column> columns = Columns.byId(schema);
    RowField key = changes.key();
    List<Integer> keyIds =
        key == null ? List.of() : key.children().stream().map(RowField::id).toList();
    return changes.row().children().stream()
        .map(
            field ->
                new EventRows.Heading(
                    field.name(),
                    requireNonNull(columns.get(field.id())).type(),
                    keyIds.contains(field.id()),
                    changes.masks(field)))
        .toList();
  }

  @Override
  public void read(Predicate<EventRows.ChangedRow> sink) {
    RowField type = changes.row();
    changes.read(change -> sink.test(new TextRow(type, change)));
  }

  @Override
  public void close() {
    changes.close();
  }

  private record TextRow(RowField type, RowChange change) implements EventRows.ChangedRow {
    @Override
    public String op() {
      return change.op().toString();
    }

    @Override
    public @Nullable List<@Nullable String> before() {
      return cells(change.before());
    }

    @Override
    public @Nullable List<@Nullable String> after() {
      return cells(change.after());
    }

    private @Nullable List<@Nullable String> cells(byte @Nullable [] row) {
      return row == null ? null : RowText.cells(type, row);
    }
  }
}
