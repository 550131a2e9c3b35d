package io.snapfeed.restore;

import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.settings.EmbeddedSecrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The new table's properties: those of the source that are safe to keep, and where it came from.
 *
 * @param leftOut the keys of the source's that are redacted in the log, or point at the source
 */
record RestoredProperties(SortedMap<String, String> values, List<String> leftOut) {
  private static final String PREFIX = "snapfeed.restore.";
  private static final String SEQUENCE = PREFIX + "source-sequence";
  private static final String PARTIAL = PREFIX + "partial";
  private static final String ALLOW_BROKEN = PREFIX + "allow-broken";
  static final String SNAPSHOT_ID = PREFIX + "source-snapshot-id";
  private static final String GC_ENABLED = "gc.enabled";

  /** These decide where writers put files, or where a catalog looks for the table. */
  private static final Set<String> PLACES =
      Set.of(
          "write.data.path",
          "write.metadata.path",
          "write.folder-storage.path",
          "write.object-storage.path",
          "write.location-provider.impl",
          "write.py-location-provider.impl",
          "location",
          "path",
          "metadata_location",
          "previous_metadata_location");

  static RestoredProperties of(CheckedPoint point, RestoreOptions options, Totals lost) {
    TableDescription source = point.description();
    SortedMap<String, String> values = new TreeMap<>();
    List<String> leftOut = new ArrayList<>();
    source
        .properties()
        .forEach(
            (key, value) -> {
              if (value.contains(EmbeddedSecrets.MASK)
                  || PLACES.contains(key)
                  || Locations.isWithin(source.location(), value)) {
                leftOut.add(key);
              } else if (isInherited(key)) {
                values.put(key, value);
              }
            });
    ResolvedPoint position = point.position();
    values.put(PREFIX + "source-table", position.table());
    Optional.ofNullable(position.tableUuid())
        .ifPresent(uuid -> values.put(PREFIX + "source-table-uuid", uuid));
    Optional.ofNullable(position.snapshotId())
        .ifPresent(id -> values.put(SNAPSHOT_ID, id.toString()));
    values.put(SEQUENCE, Long.toString(position.sequence()));
    values.put(PREFIX + "files", options.copyFiles() ? "copied" : "shared");
    if (!options.copyFiles()) {
      values.put(GC_ENABLED, "false");
    }
    if (lost.files() > 0) {
      values.put(PARTIAL, "true");
      values.put(PREFIX + "left-out-data-files", Long.toString(lost.dataFiles()));
    }
    if (options.allowBroken()) {
      values.put(ALLOW_BROKEN, "true");
    }
    return new RestoredProperties(values, leftOut);
  }

  boolean isPartial() {
    return values.containsKey(PARTIAL);
  }

  /** Whether a table with those properties is this same restore, whatever was logged since. */
  boolean describe(Map<String, String> others) {
    return origin(values).equals(origin(others));
  }

  /** A source that was itself restored passes on only its flaws. */
  private static boolean isInherited(String key) {
    return key.startsWith(PREFIX)
        ? key.equals(PARTIAL) || key.equals(ALLOW_BROKEN)
        : !key.equals(GC_ENABLED);
  }

  private static Map<String, String> origin(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>(properties);
    own.keySet().removeIf(key -> !key.startsWith(PREFIX) || key.equals(SEQUENCE));
    return own;
  }
}
