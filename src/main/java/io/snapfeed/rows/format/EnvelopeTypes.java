package io.snapfeed.rows.format;

import static io.snapfeed.value.ValueKind.INT;
import static io.snapfeed.value.ValueKind.LONG;
import static io.snapfeed.value.ValueKind.STRING;
import static io.snapfeed.value.ValueKind.STRUCT;

import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.List;

/**
 * The types that the formats with a schema declare for a topic's keys and values.
 *
 * <p>Every column is optional in them, whatever the table says. A sink makes a required field a
 * {@code NOT NULL} column, which can be neither added nor left behind by a rename, and a registry
 * refuses a new field that cannot be null.
 */
final class EnvelopeTypes {
  static final String SOURCE_NAMESPACE = "io.snapfeed";

  /** The position comes last, since the other fields are encoded once for a commit. */
  static final RowField SOURCE =
      required("source", STRUCT)
          .withChildren(
              List.of(
                  required("connector", STRING),
                  required("db", STRING),
                  required("schema", STRING),
                  required("table", STRING),
                  required("identifier", STRING),
                  RowField.plain(RowField.NO_ID, "snapshot_id", STRING),
                  RowField.plain(RowField.NO_ID, "sequence", LONG),
                  required("schema_id", INT),
                  required("change", STRING),
                  required("ts_ms", LONG),
                  required("position", LONG)));

  private EnvelopeTypes() {}

  static RowField key(RowField key) {
    return RowField.row(optionalChildren(key));
  }

  static RowField envelope(RowField row) {
    return RowField.row(
        List.of(
            required("op", STRING),
            row("before", row),
            row("after", row),
            required("ts_ms", LONG),
            SOURCE));
  }

  private static RowField row(String name, RowField row) {
    return RowField.plain(RowField.NO_ID, name, STRUCT).withChildren(optionalChildren(row));
  }

  /** Ids and defaults are left out too, so that types are equal where their schemas are. */
  private static List<RowField> optionalChildren(RowField parent) {
    return parent.children().stream()
        .map(
            field ->
                new RowField(
                    RowField.NO_ID,
                    field.name(),
                    field.kind(),
                    field.precision(),
                    field.scale(),
                    /* required= */ false,
                    null,
                    optionalChildren(field)))
        .toList();
  }

  private static RowField required(String name, ValueKind kind) {
    return new RowField(RowField.NO_ID, name, kind, 0, 0, /* required= */ true, null, List.of());
  }
}
