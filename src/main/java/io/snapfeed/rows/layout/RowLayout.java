package io.snapfeed.rows.layout;

import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import io.snapfeed.iceberg.data.TextValues;
import io.snapfeed.value.Columns;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowMask;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowText;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table's row changes.
 *
 * @param schema the table's, without the excluded columns, and with the key as its identifier
 *     fields
 * @param excluded the ids that a rule has excluded, whether the table still has them or not
 * @param masked likewise; all inside such a column is masked too
 * @param rules a fingerprint of the rules that were applied
 * @param maskSecret a fingerprint of the masks' secret; empty without masks
 */
@StoredFormat
public record RowLayout(
    TableSchema schema,
    List<Integer> excluded,
    List<Integer> masked,
    String rules,
    String maskSecret) {
  public static final RowLayout EMPTY = plain(new TableSchema(0, List.of(), List.of()));

  /** Every column of the schema, with no key and no mask. */
  public static RowLayout plain(TableSchema schema) {
    return new RowLayout(
        new TableSchema(schema.schemaId(), List.of(), schema.columns()),
        List.of(),
        List.of(),
        "",
        "");
  }

  public List<Integer> keyIds() {
    return schema.identifierFieldIds();
  }

  /** The type of the rows as they are read, before any mask. */
  public RowField row() {
    return RowField.of(schema);
  }

  /** The key's part of a row type of this layout; null if there is no key. */
  public @Nullable RowField keyOf(RowField row) {
    return keyIds().isEmpty() ? null : row.select(keyIds());
  }

  public RowMask mask(String secret) {
    return new RowMask(row(), maskedLeaves(), secret);
  }

  /** The schema as consumers see it, in which a masked column and its default are strings. */
  public TableSchema shownSchema(String secret) {
    Map<Integer, RowField> leaves =
        row()
            .withDescendants()
            .filter(field -> !field.kind().isNested())
            .collect(Collectors.toMap(RowField::id, field -> field));
    leaves.keySet().retainAll(maskedLeaves());
    return new TableSchema(
        schema.schemaId(),
        keyIds(),
        schema.columns().stream()
            .map(
                column ->
                    leaves.containsKey(column.id())
                        ? masked(column, requireNonNull(leaves.get(column.id())), secret)
                        : column)
            .toList());
  }

  Set<Integer> maskedLeaves() {
    Set<Integer> ids = Columns.withDescendants(schema, masked);
    schema.columns().stream()
        .filter(column -> Set.of("struct", "list", "map").contains(column.type()))
        .forEach(column -> ids.remove(column.id()));
    return ids;
  }

  private static Column masked(Column column, RowField field, String secret) {
    String text = RowText.ofWidened(field, new RowReader(TextValues.ofDefault(field)));
    return new Column(
        column.id(),
        column.parentId(),
        column.name(),
        "string",
        column.required(),
        column.doc(),
        text == null ? null : '"' + RowMask.of(text, secret) + '"',
        null);
  }
}
