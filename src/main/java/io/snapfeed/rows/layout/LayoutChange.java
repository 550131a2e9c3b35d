package io.snapfeed.rows.layout;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.Columns;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The step from the layout that a copy holds to the next. Columns correspond by field id, or by
 * name where another table has taken the name.
 */
public final class LayoutChange {
  private final RowLayout before;
  private final RowLayout after;
  private final boolean byName;
  private final Map<Integer, String> oldPaths;
  private final Map<Integer, String> newPaths;

  /** For each field of the new layout, in order, the old one that it continues. */
  private final Map<RowField, RowField> continued = new LinkedHashMap<>();

  private final List<RowField> added = new ArrayList<>();
  private final RowField oldRowsAsNew;

  public LayoutChange(RowLayout before, RowLayout after, boolean byName) {
    this.before = before;
    this.after = after;
    this.byName = byName;
    this.oldPaths = before.schema().paths();
    this.newPaths = after.schema().paths();
    this.oldRowsAsNew = follow(before.row(), after.row());
  }

  /**
   * The type that reads old files as a copy shows their rows once it has the new layout. A new
   * column has its default there, whatever the files hold. Only good without an {@link #obstacle}.
   */
  public RowField oldRowsAsNew() {
    return oldRowsAsNew;
  }

  /** Why no changes can take a copy from the one layout to the other, as a clause. */
  public Optional<String> obstacle() {
    if (byName && !Set.copyOf(oldPaths.values()).equals(Set.copyOf(newPaths.values()))) {
      return Optional.of("the table that has its name now has other columns");
    }
    Map<Integer, Integer> oldIds = new HashMap<>();
    continued.forEach((field, old) -> oldIds.put(field.id(), old.id()));
    if (!new HashSet<>(before.keyIds())
        .equals(after.keyIds().stream().map(oldIds::get).collect(Collectors.toSet()))) {
      return Optional.of(
          "its key has changed from %s to %s"
              .formatted(keyText(before, oldPaths), keyText(after, newPaths)));
    }
    Set<Integer> oldMasks = before.maskedLeaves();
    Set<Integer> newMasks = after.maskedLeaves();
    for (Map.Entry<RowField, RowField> pair : continued.entrySet()) {
      RowField field = pair.getKey();
      RowField old = pair.getValue();
      boolean isMasked = newMasks.contains(field.id());
      String column = "the column " + newPaths.get(field.id());
      if (!canBecome(old, field, isMasked)) {
        return Optional.of(
            "%s has changed from %s to %s"
                .formatted(column, typeText(before, old), typeText(after, field)));
      } else if (isMasked != oldMasks.contains(old.id())
          || (isMasked && !before.maskSecret().equals(after.maskSecret()))) {
        return Optional.of("the mask of " + column + " has changed");
      }
    }
    return Optional.empty();
  }

  /**
   * Why a copy that goes by name would be wrong, as a clause.
   *
   * @param formerNames the paths that the copy has had, and that no column has any more
   */
  public Optional<String> surpriseByName(Collection<String> formerNames) {
    for (Map.Entry<RowField, RowField> pair : continued.entrySet()) {
      if (!pair.getKey().name().equals(pair.getValue().name())) {
        return Optional.of(
            "the column %s was renamed to %s"
                .formatted(oldPaths.get(pair.getValue().id()), newPaths.get(pair.getKey().id())));
      }
    }
    Set<String> used = new HashSet<>(formerNames);
    used.addAll(oldPaths.values());
    for (RowField field : added) {
      String path = requireNonNull(newPaths.get(field.id()));
      if (used.contains(path)) {
        return Optional.of("the new column " + path + " has the name of an earlier one");
      } else if (field.initialDefault() != null) {
        return Optional.of("the new column " + path + " has a default");
      }
    }
    return Optional.empty();
  }

  /** The former names after this change. */
  public List<String> formerNames(Collection<String> earlier) {
    Set<String> names = new TreeSet<>(earlier);
    names.addAll(oldPaths.values());
    names.removeAll(Set.copyOf(newPaths.values()));
    return List.copyOf(names);
  }

  /**
   * Whether files that stay live may show values that the copy lacks. That is so for a column that
   * is back after being dropped or excluded, and for one whose default is another.
   *
   * @param highestFieldId the highest that the table is known to have had
   */
  public boolean mayUncoverValues(int highestFieldId) {
    boolean isOlderSchema = after.schema().schemaId() < before.schema().schemaId();
    return byName
        || added.stream().anyMatch(field -> isOlderSchema || field.id() <= highestFieldId)
        || continued.entrySet().stream()
            .anyMatch(
                pair ->
                    !Objects.equals(
                        pair.getKey().initialDefault(), pair.getValue().initialDefault()));
  }

  private RowField follow(RowField old, RowField field) {
    List<RowField> children = new ArrayList<>();
    for (RowField child : field.children()) {
      RowField earlier = old.kind() == field.kind() ? counterpart(child, old) : null;
      if (earlier == null) {
        added.add(child);
        children.add(child.withSource(RowField.NO_ID, child.initialDefault()));
      } else {
        continued.put(child, earlier);
        RowField stored = child.kind() == ValueKind.DOUBLE ? earlier.widenedToDouble() : earlier;
        children.add(follow(earlier, child).withSource(stored.id(), stored.initialDefault()));
      }
    }
    return field.withChildren(children);
  }

  /** The members of a list or a map have fixed names. */
  private @Nullable RowField counterpart(RowField field, RowField oldParent) {
    boolean matchNames = byName || oldParent.kind() != ValueKind.STRUCT;
    return oldParent.children().stream()
        .filter(old -> matchNames ? old.name().equals(field.name()) : old.id() == field.id())
        .findFirst()
        .orElse(null);
  }

  /** A date's mask is not that of the timestamp that it becomes. */
  private boolean canBecome(RowField old, RowField field, boolean isMasked) {
    if (old.kind() != field.kind()) {
      return !byName
          && old.kind().promotesTo(field.kind())
          && !(isMasked && old.kind() == ValueKind.DATE);
    }
    if (field.kind() == ValueKind.BINARY) {
      return bytesType(before, old).equals(bytesType(after, field));
    }
    return old.scale() == field.scale()
        && (byName ? old.precision() == field.precision() : old.precision() <= field.precision());
  }

  /**
   * Such as {@code fixed[16]}, without the parameters of a geometry, which writers may leave out.
   */
  private static String bytesType(RowLayout layout, RowField field) {
    return typeText(layout, field).replaceAll("\\s|\\(.*", "").toLowerCase(Locale.ROOT);
  }

  private static String keyText(RowLayout layout, Map<Integer, String> paths) {
    return layout.keyIds().isEmpty()
        ? "none"
        : layout.keyIds().stream().map(paths::get).collect(Collectors.joining(", ", "(", ")"));
  }

  private static String typeText(RowLayout layout, RowField field) {
    return requireNonNull(Columns.byId(layout.schema()).get(field.id())).type();
  }
}
