package io.snapfeed.replay;

import io.snapfeed.event.PartitionChange;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Orders partitions by their spec, and then by their values: null, numbers by size, then text. */
public final class PartitionOrder {
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,40}(\\.\\d{1,40})?");
  private static final Comparator<Value> BY_VALUE =
      Comparator.comparing((Value value) -> value.text() != null)
          .thenComparing(Value::number, Comparator.nullsLast(Comparator.naturalOrder()))
          .thenComparing(Value::text, Comparator.nullsFirst(Comparator.naturalOrder()));

  private PartitionOrder() {}

  private record Value(@Nullable String text, @Nullable BigDecimal number) {
    static Value of(@Nullable String text) {
      return new Value(
          text, text != null && NUMBER.matcher(text).matches() ? new BigDecimal(text) : null);
    }
  }

  private record Parsed(PartitionChange change, List<Value> values) implements Comparable<Parsed> {
    static Parsed of(PartitionChange change) {
      return new Parsed(change, change.partition().values().stream().map(Value::of).toList());
    }

    @Override
    public int compareTo(Parsed other) {
      int order = Integer.compare(change.specId(), other.change.specId());
      for (int i = 0; order == 0 && i < Math.min(values.size(), other.values.size()); i++) {
        order = BY_VALUE.compare(values.get(i), other.values.get(i));
      }
      return order != 0 ? order : Integer.compare(values.size(), other.values.size());
    }
  }

  public static List<PartitionChange> sorted(Collection<PartitionChange> partitions) {
    return partitions.stream().map(Parsed::of).sorted().map(Parsed::change).toList();
  }
}
