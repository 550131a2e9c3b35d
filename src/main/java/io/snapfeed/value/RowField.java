package io.snapfeed.value;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field and its type, at any depth. A row is a value of the struct that {@link #of} gives.
 *
 * @param id Iceberg's field id, or {@link #NO_ID}
 * @param precision of a decimal, as is the scale
 * @param initialDefault the value where a file lacks the field, as JSON text
 * @param children a struct's fields, a list's element, or a map's key and value
 */
public record RowField(
    int id,
    String name,
    ValueKind kind,
    int precision,
    int scale,
    boolean required,
    @Nullable String initialDefault,
    List<RowField> children) {
  /** The id of a whole row, and of a field that no file has. */
  public static final int NO_ID = -1;

  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
  private static final Pattern DECIMAL =
      Pattern.compile("(?i)decimal\\s*\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");

  /** The type of the schema's rows. It refuses a type that is newer than this release. */
  public static RowField of(TableSchema schema) {
    Map<Integer, List<Column>> byParent =
        schema.columns().stream()
            .collect(Collectors.groupingBy(column -> requireNonNullElse(column.parentId(), NO_ID)));
    return row(childrenOf(NO_ID, byParent));
  }

  public static RowField row(List<RowField> fields) {
    return new RowField(NO_ID, "", ValueKind.STRUCT, 0, 0, true, null, fields);
  }

  /** An optional field of a kind that has no parameters. */
  public static RowField plain(int id, String name, ValueKind kind) {
    return new RowField(id, name, kind, 0, 0, false, null, List.of());
  }

  public RowField child(int index) {
    return children.get(index);
  }

  public RowField withChildren(List<RowField> others) {
    return new RowField(id, name, kind, precision, scale, required, initialDefault, others);
  }

  /** The same field, whose values are of a kind that has no parameters. */
  public RowField withKind(ValueKind other) {
    return new RowField(id, name, other, 0, 0, required, initialDefault, children);
  }

  /** A float as the double that it is promoted to, with the same default. Any other as it is. */
  public RowField widenedToDouble() {
    if (kind != ValueKind.FLOAT) {
      return this;
    }
    String widened =
        initialDefault == null || !NUMBER.matcher(initialDefault).matches()
            ? initialDefault
            : Double.toString(Float.parseFloat(initialDefault));
    return withKind(ValueKind.DOUBLE).withSource(id, widened);
  }

  /** The same field, whose values come from another field of the files. */
  public RowField withSource(int otherId, @Nullable String otherDefault) {
    return new RowField(otherId, name, kind, precision, scale, required, otherDefault, children);
  }

  /** This field and all inside it, each before its children. */
  public Stream<RowField> withDescendants() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(RowField::withDescendants));
  }

  /** Changes every field that is not nested. */
  public RowField mapLeaves(UnaryOperator<RowField> change) {
    return kind.isNested()
        ? withChildren(children.stream().map(child -> child.mapLeaves(change)).toList())
        : change.apply(this);
  }

  /**
   * This struct with only the fields that have these ids, and the structs around them. They are in
   * the order of their ids, which moving a column does not change.
   */
  public RowField select(Collection<Integer> ids) {
    List<RowField> selected = new ArrayList<>();
    for (RowField child : children) {
      if (ids.contains(child.id)) {
        selected.add(child);
      } else if (child.kind == ValueKind.STRUCT && !child.select(ids).children.isEmpty()) {
        selected.add(child.select(ids));
      }
    }
    selected.sort(Comparator.comparingInt(RowField::id));
    return withChildren(List.copyOf(selected));
  }

  private static List<RowField> childrenOf(int parentId, Map<Integer, List<Column>> byParent) {
    return byParent.getOrDefault(parentId, List.of()).stream()
        .map(column -> of(column, childrenOf(column.id(), byParent)))
        .toList();
  }

  private static RowField of(Column column, List<RowField> children) {
    Matcher decimal = DECIMAL.matcher(column.type());
    boolean isDecimal = decimal.matches();
    ValueKind kind =
        ValueKind.of(column.type())
            .filter(known -> known != ValueKind.DECIMAL || isDecimal)
            .orElseThrow(
                () ->
                    new ActionRequiredException(
                        ("The column %s has the type %s, which this release cannot read. Upgrade"
                                + " snapfeed, or name the column in rows.columns.exclude.")
                            .formatted(column.name(), column.type())));
    return new RowField(
        column.id(),
        column.name(),
        kind,
        isDecimal ? Integer.parseInt(decimal.group(1)) : 0,
        isDecimal ? Integer.parseInt(decimal.group(2)) : 0,
        column.required(),
        column.initialDefault(),
        children);
  }
}
