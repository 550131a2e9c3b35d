package io.snapfeed.restore;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import java.util.Set;
import java.util.TreeSet;

/** What the kept files ask of the new table's definition. It makes no request. */
final class FileSurvey {
  private final Set<Integer> specIds = new TreeSet<>();
  private final Set<Integer> equalityIds = new TreeSet<>();
  private long lastSequenceNumber;
  private long nextRowId;
  private long withoutBounds;

  FileSurvey(KeptFiles kept) {
    kept.all().mapToObj(kept.found()::logged).forEach(this::add);
  }

  Set<Integer> specIds() {
    return specIds;
  }

  /** The columns that equality deletes compare. */
  Set<Integer> equalityIds() {
    return equalityIds;
  }

  long lastSequenceNumber() {
    return lastSequenceNumber;
  }

  long nextRowId() {
    return nextRowId;
  }

  /** How many data files have no column bounds in the log. */
  long withoutBounds() {
    return withoutBounds;
  }

  private void add(ContentFile file) {
    specIds.add(file.specId());
    if (file.content() == Content.EQUALITY_DELETES && file.equalityIds() != null) {
      equalityIds.addAll(file.equalityIds());
    }
    lastSequenceNumber =
        Math.max(
            lastSequenceNumber,
            Math.max(file.dataSequenceNumber(), requireNonNullElse(file.fileSequenceNumber(), 0L)));
    if (file.firstRowId() != null) {
      nextRowId = Math.max(nextRowId, file.firstRowId() + Math.max(0, file.recordCount()));
    }
    if (file.content() == Content.DATA
        && (file.statistics() == null
            || file.statistics().stream().allMatch(column -> column.lowerBound() == null))) {
      withoutBounds++;
    }
  }
}
