package io.snapfeed.triggers;

import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Trigger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds up roll-ups by partition. Where the result is cut, its entries are still complete. */
final class PartitionSums {
  private static final int MAX_CHARACTERS = 20_000;

  private record Key(int specId, Map<String, @Nullable String> partition) {
    static Key of(PartitionChange change) {
      return new Key(change.specId(), change.partition());
    }
  }

  private final Map<Key, PartitionChange> sums = new LinkedHashMap<>();
  private int characters;
  private boolean truncated;

  void add(Partitions more) {
    if (more.truncated()) {
      // The others may have a share in what was cut off.
      sums.keySet().retainAll(more.entries().stream().map(Key::of).collect(Collectors.toSet()));
    }
    for (PartitionChange change : more.entries()) {
      Key key = Key.of(change);
      if (sums.containsKey(key) || admits(key)) {
        sums.merge(key, change, PartitionSums::sum);
      }
    }
    truncated |= more.truncated();
  }

  Partitions toPartitions() {
    return new Partitions(List.copyOf(sums.values()), truncated);
  }

  private boolean admits(Key key) {
    characters += truncated ? 0 : key.partition().toString().length();
    truncated |= sums.size() == Trigger.MAX_PARTITIONS || characters > MAX_CHARACTERS;
    return !truncated;
  }

  private static PartitionChange sum(PartitionChange first, PartitionChange second) {
    return new PartitionChange(
        first.specId(),
        first.partition(),
        first.added().plus(second.added()),
        first.removed().plus(second.removed()));
  }
}
