package io.snapfeed.rows.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.TextValues;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells from the manifests' bounds that an equality delete cannot touch a data file. */
final class EqualityBounds {
  /** Floats have NaN outside their bounds, and writers disagree on the order of the others. */
  private static final Set<ValueKind> ORDERED =
      EnumSet.of(
          ValueKind.INT,
          ValueKind.LONG,
          ValueKind.DATE,
          ValueKind.TIME,
          ValueKind.TIMESTAMP,
          ValueKind.TIMESTAMPTZ,
          ValueKind.TIMESTAMP_NS,
          ValueKind.TIMESTAMPTZ_NS,
          ValueKind.STRING);

  private final Map<Integer, RowField> fields;

  EqualityBounds(RowField row) {
    this.fields =
        row.withDescendants()
            .filter(field -> ORDERED.contains(field.kind()))
            .collect(Collectors.toMap(RowField::id, field -> field));
  }

  /** True unless the bounds of one of its columns rule it out. */
  boolean mayMatch(ContentFile deletes, ContentFile data) {
    for (ColumnStatistics deleted :
        requireNonNullElse(deletes.statistics(), List.<ColumnStatistics>of())) {
      RowField field = fields.get(deleted.columnId());
      for (ColumnStatistics held :
          requireNonNullElse(data.statistics(), List.<ColumnStatistics>of())) {
        if (field != null
            && held.columnId() == field.id()
            && (hasNoNull(deleted) || hasNoNull(held))
            && (isBelow(field, deleted.upperBound(), held.lowerBound())
                || isBelow(field, held.upperBound(), deleted.lowerBound()))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean hasNoNull(ColumnStatistics column) {
    return Long.valueOf(0).equals(column.nullCount());
  }

  private static boolean isBelow(RowField field, @Nullable String upper, @Nullable String lower) {
    if (upper == null || lower == null) {
      return false;
    } else if (field.kind() == ValueKind.STRING) {
      // A bound that was cut inside a character has lost its bytes.
      return !(upper + lower).contains("\uFFFD")
          && Arrays.compareUnsigned(upper.getBytes(UTF_8), lower.getBytes(UTF_8)) < 0;
    }
    try {
      return Arrays.compareUnsigned(
              TextValues.ofPartition(field, upper), TextValues.ofPartition(field, lower))
          < 0;
    } catch (ActionRequiredException unreadable) {
      return false;
    }
  }
}
