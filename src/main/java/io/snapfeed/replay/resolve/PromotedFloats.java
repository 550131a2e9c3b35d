package io.snapfeed.replay.resolve;

import io.snapfeed.event.Column;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.TableSchema;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.resolve.Timeline.Moment;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Respells the partition values that were logged while their column was a float, for a point at
 * which it is a double. The float 0.1 is the double 0.10000000149011612, as a later baseline has
 * it.
 */
public final class PromotedFloats {
  private final Map<Integer, PartitionSpec> specs = new HashMap<>();
  private final IdentityHashMap<LoggedEvent, Set<Integer>> floatsByEvent = new IdentityHashMap<>();

  PromotedFloats(ResolvedPoint point, List<Moment> moments) {
    if (point.metadata() == null || point.schema() == null) {
      return;
    }
    point.metadata().partitionSpecs().forEach(spec -> specs.put(spec.specId(), spec));
    Set<Integer> doubles =
        idsOf(
            "double",
            point.schema(),
            specs.values().stream()
                .flatMap(spec -> spec.fields().stream())
                .flatMap(field -> field.sourceIds().stream())
                .collect(Collectors.toSet()));
    for (Moment moment : doubles.isEmpty() ? List.<Moment>of() : moments) {
      if (moment.metadata() != null) {
        floatsByEvent.put(moment.event(), idsOf("float", moment.metadata().schema(), doubles));
      }
    }
  }

  /** Whether any event has values to respell. */
  public boolean concernAny() {
    return floatsByEvent.values().stream().anyMatch(floats -> !floats.isEmpty());
  }

  /** A file of that event, as the point spells it. */
  public ContentFile respell(LoggedEvent event, ContentFile file) {
    PartitionSpec spec = specs.get(file.specId());
    Set<Integer> floats = floatsByEvent.getOrDefault(event, Set.of());
    if (spec == null || floats.isEmpty()) {
      return file;
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>(file.partition());
    // By place, since a partition field may have been renamed.
    List<String> names = new ArrayList<>(values.keySet());
    for (int i = 0; i < Math.min(names.size(), spec.fields().size()); i++) {
      if (floats.containsAll(spec.fields().get(i).sourceIds())) {
        values.computeIfPresent(
            names.get(i), (name, text) -> Double.toString(Float.parseFloat(text)));
      }
    }
    return file.withPartition(values);
  }

  private static Set<Integer> idsOf(String type, TableSchema schema, Set<Integer> among) {
    Set<Integer> ids = new HashSet<>();
    for (Column column : schema.columns()) {
      if (column.type().equals(type) && among.contains(column.id())) {
        ids.add(column.id());
      }
    }
    return ids;
  }
}
