package io.snapfeed.wake;

import static io.snapfeed.wake.WakeSchedule.GAP_MS;
import static io.snapfeed.wake.WakeSchedule.MAX_TABLES;
import static io.snapfeed.wake.WakeSchedule.SECOND_LOOK_MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class WakeScheduleTest {
  private final WakeSchedule schedule = new WakeSchedule();

  @Test
  void aTableIsWokenAtOnceAndOnlyOnce() {
    assertThat(wakeTimes(now -> now == 100 ? "lake.db.t" : null)).containsExactly(100L);
  }

  @Test
  void aNewFileEarnsASecondLookForWhenThePointerHasMoved() {
    assertThat(wakeTimes(now -> now == 100 ? file(now) : null))
        .containsExactly(100L, 100 + SECOND_LOOK_MS);
  }

  @Test
  void aFloodIsThinnedAndItsLastFileStillGetsItsSecondLook() {
    List<Long> times = wakeTimes(now -> now <= 3_000 ? file(now) : null);

    assertThat(times).startsWith(0L, GAP_MS).last().matches(last -> last >= 3_000 + SECOND_LOOK_MS);
    for (int i = 1; i < times.size(); i++) {
      assertThat(times.get(i) - times.get(i - 1)).isGreaterThanOrEqualTo(GAP_MS);
    }
  }

  @Test
  void aHintJustAfterAWakeUpIsPutOffAndNotLost() {
    assertThat(wakeTimes(now -> now <= 1 ? "lake.db.t" : null)).containsExactly(0L, GAP_MS);
  }

  @Test
  void tooManyTablesAreDroppedUntilThereIsRoomAgain() {
    for (int i = 0; i < MAX_TABLES; i++) {
      assertThat(schedule.add(Hint.ofTable("lake.db.t" + i), 0)).isTrue();
    }
    assertThat(schedule.add(Hint.ofTable("lake.db.late"), 0)).isFalse();
    assertThat(schedule.takeDue(0)).hasSize(MAX_TABLES);
    assertThat(schedule.takeDue(GAP_MS)).isEmpty();
    assertThat(schedule.add(Hint.ofTable("lake.db.late"), GAP_MS)).isTrue();
  }

  /** Plays ten seconds, with the hint that the script gives for each millisecond. */
  private List<Long> wakeTimes(LongFunction<String> script) {
    List<Long> times = new ArrayList<>();
    for (long now = 0; now < 10_000; now++) {
      String target = script.apply(now);
      if (target != null) {
        schedule.add(Hint.ofTable(target), now);
      }
      times.addAll(Collections.nCopies(schedule.takeDue(now).size(), now));
    }
    return times;
  }

  private static String file(long version) {
    return "s3://lake/db/t/metadata/" + version + ".metadata.json";
  }
}
