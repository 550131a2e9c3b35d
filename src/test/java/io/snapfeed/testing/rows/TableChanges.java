package io.snapfeed.testing.rows;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.Ref;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.rows.format.ChangeEncoder;
import io.snapfeed.rows.format.JsonRowFormat;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.service.ChangeQuery;
import io.snapfeed.service.settings.AllSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks what {@code snapfeed changes} asks, in the test's own process. */
public record TableChanges(Map<String, String> catalog, String table, List<String> settings) {
  /**
   * The table is a name in the catalog {@code lake}, or a location. Settings are {@code key=value}.
   */
  public static TableChanges of(Map<String, String> catalog, String table, String... settings) {
    return new TableChanges(catalog, table, List.of(settings));
  }

  /** The last commit's changes, as {@link RowLog#lines} has them. */
  public List<String> last() {
    return between(null, null).stream().map(Object::toString).toList();
  }

  /** Every row of the table, as JSON. */
  public List<String> rows() {
    return between(new Point.Time(Ref.MAIN, Instant.EPOCH, TimeSource.WRITER), null).stream()
        .map(change -> change.value().get("after").toString())
        .toList();
  }

  public List<RowLog.Change> between(Point from, Point to) {
    Map<String, String> given = new HashMap<>();
    catalog.forEach((key, value) -> given.put("catalog.lake." + key, value));
    settings.stream().map(line -> line.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
    List<RowLog.Change> found = new ArrayList<>();
    try (ChangeQuery query =
        new ChangeQuery(AllSettings.load(Map.of(), null, Map.of(), given), table)) {
      ChangeQuery.Result result = query.between(from, to);
      try (RangeChanges changes = result.changes()) {
        ChangeEncoder json = new JsonRowFormat().encoder("", changes.row(), null, result.source());
        changes.read(
            change ->
                found.add(
                    new RowLog.Change(
                        0,
                        null,
                        Json.read(
                            json.value(change, found.size() + 1, 0), JsonNode.class, "A change"))));
      }
    }
    return found;
  }
}
