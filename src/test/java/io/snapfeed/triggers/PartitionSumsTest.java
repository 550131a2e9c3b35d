package io.snapfeed.triggers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionSumsTest {
  private final PartitionSums sums = new PartitionSums();

  @Test
  void beyondTheLimitItIsCutAndStillAddsToTheEntriesThatItHas() {
    sums.add(rollUp(0, 150, false));
    sums.add(rollUp(99, 101, false));

    assertThat(sums.toPartitions().truncated()).isTrue();
    assertThat(sums.toPartitions().entries())
        .hasSize(Trigger.MAX_PARTITIONS)
        .last()
        .returns(2L, entry -> entry.added().records());
  }

  @Test
  void anEntryThatACutRollUpMayHaveAddedToIsLeftOut() {
    sums.add(rollUp(0, 2, false));
    sums.add(rollUp(1, 3, true));
    sums.add(rollUp(0, 4, false));

    assertThat(sums.toPartitions().entries())
        .extracting(entry -> entry.partition().get("day"), entry -> entry.added().records())
        .containsExactly(tuple("1", 3L), tuple("2", 2L));
  }

  private static Partitions rollUp(int from, int to, boolean truncated) {
    return new Partitions(
        IntStream.range(from, to)
            .mapToObj(
                day ->
                    new PartitionChange(
                        0, Map.of("day", "" + day), new Totals(1, 0, 1, 0, 1), Totals.ZERO))
            .toList(),
        truncated);
  }
}
