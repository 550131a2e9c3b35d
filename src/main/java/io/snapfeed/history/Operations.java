package io.snapfeed.history;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Change;
import io.snapfeed.event.SnapshotInfo;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Iceberg's operations, as the feed's changes. */
public final class Operations {
  private Operations() {}

  /** The change that the writer named, or null to derive it from the files. */
  public static @Nullable Change changeOf(SnapshotInfo snapshot) {
    return switch (requireNonNullElse(snapshot.operation(), "").toLowerCase(Locale.ROOT)) {
      case "append" -> Change.APPEND;
      case "overwrite" -> Change.OVERWRITE;
      case "delete" -> Change.DELETE;
      case "replace" -> Change.COMPACTION;
      default -> null;
    };
  }
}
