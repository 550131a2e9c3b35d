package io.snapfeed.iceberg.diff;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Totals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts an event's files, in all and by partition. */
final class TallyCounter {
  private static final int MAX_PARTITIONS = 500;
  private static final int MAX_PARTITION_CHARACTERS = 40_000;

  private record Partition(int specId, Map<String, @Nullable String> values) {}

  private static final class Sums {
    private Totals added = Totals.ZERO;
    private Totals removed = Totals.ZERO;

    void add(FileDiff.Kind kind, ContentFile file) {
      if (kind == FileDiff.Kind.ADDED) {
        added = added.plus(Totals.of(file));
      } else if (kind == FileDiff.Kind.REMOVED) {
        removed = removed.plus(Totals.of(file));
      }
    }
  }

  private final Sums all = new Sums();
  private final Map<Partition, Sums> partitions = new LinkedHashMap<>();
  private long updatedFiles;
  private int characters;
  private boolean truncated;
  private @Nullable Partition last;
  private @Nullable Sums lastSums;

  void add(FileDiff.Kind kind, ContentFile file) {
    all.add(kind, file);
    updatedFiles += kind == FileDiff.Kind.UPDATED ? 1 : 0;
    if (last == null || last.specId() != file.specId() || !last.values().equals(file.partition())) {
      last = new Partition(file.specId(), file.partition());
      lastSums = sumsOf(last);
    }
    if (lastSums != null) {
      lastSums.add(kind, file);
    }
  }

  Counts counts() {
    return new Counts(all.added, all.removed, updatedFiles);
  }

  Partitions partitions() {
    List<PartitionChange> changes = new ArrayList<>();
    partitions.forEach(
        (key, sums) ->
            changes.add(new PartitionChange(key.specId(), key.values(), sums.added, sums.removed)));
    return new Partitions(List.copyOf(changes), truncated);
  }

  private @Nullable Sums sumsOf(Partition partition) {
    Sums sums = partitions.get(partition);
    if (sums == null && !truncated) {
      characters += partition.values().toString().length();
      truncated = partitions.size() == MAX_PARTITIONS || characters > MAX_PARTITION_CHARACTERS;
      if (!truncated) {
        sums = new Sums();
        partitions.put(partition, sums);
      }
    }
    return sums;
  }
}
