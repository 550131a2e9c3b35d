package io.snapfeed.triggers;

import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Commits in a few words, for people. */
public final class ChangeText {
  private ChangeText() {}

  /** Such as {@code lake.db.t: delete and append, rows +5 -200; the schema changed.} */
  public static String of(Trigger trigger) {
    List<String> clauses = new ArrayList<>();
    if (trigger.dropped()) {
      clauses.add("dropped");
    } else if (trigger.dataChanged()) {
      clauses.add(
          trigger.reset() ? "any row may have changed" : of(trigger.changes(), trigger.counts()));
    }
    if (trigger.schemaChanged()) {
      clauses.add("the schema changed");
    }
    if (trigger.gap()) {
      clauses.add("some history was missed");
    }
    return trigger.table() + ": " + String.join("; ", clauses) + ".";
  }

  /** A row of a new delete file counts as removed. Files stand in where rows are not known. */
  public static String of(List<Change> changes, Counts counts) {
    Totals added = counts.added();
    Totals removed = counts.removed();
    boolean byFiles = added.hasUncountedFiles() || removed.hasUncountedFiles();
    return String.format(
        Locale.ROOT,
        "%s, %s +%,d -%,d",
        changes.stream().distinct().map(Change::toString).collect(Collectors.joining(" and ")),
        byFiles ? "files" : "rows",
        byFiles ? added.files() : added.records(),
        byFiles
            ? removed.files()
            : removed.records() + Math.max(0, added.deleteRecords() - removed.deleteRecords()));
  }
}
