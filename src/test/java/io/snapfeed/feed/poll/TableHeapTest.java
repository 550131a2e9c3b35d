package io.snapfeed.feed.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.watch.FailureStreak;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.testing.Lake;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A history of a hundred snapshots stands for a long one, in a share of the heap to match. */
class TableHeapTest {
  private static final int ROOM_FOR_ONE_VERSION = 150_000;

  private final FailureStreak trouble =
      new FailureStreak(
          "t",
          new FeedMetrics(new SimpleMeterRegistry(), Clock.systemUTC()),
          Duration.ZERO,
          Clock.systemUTC());
  private Lake lake;
  private Table table;
  private Rig rig;

  @BeforeEach
  void followATable(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table = lake.create("db.t", 2);
    commitAHundredAtOnce();
    rig = new Rig(lake, "lake.db.t", Rig.OPTIONS);
    rig.poll();
    rig.limitHeap(ROOM_FOR_ONE_VERSION);
  }

  @AfterEach
  void close() {
    rig.close();
    lake.close();
  }

  @Test
  void versionsFromBeforeAnExpiryAreKeptOneAtATime() {
    commit(10);
    table
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();

    assertThat(rig.tell())
        .hasSize(11)
        .filteredOn(event -> event.startsWith("snapshot.committed"))
        .hasSize(10);
    try (MemoryPool.Account all = rig.memory().open()) {
      all.claim(ROOM_FOR_ONE_VERSION);
    }
  }

  @Test
  void aTableThatWaitsForOthersIsNotStuckAndLosesNothing() {
    commit(1);
    try (MemoryPool.Account other = rig.memory().open()) {
      other.claim(ROOM_FOR_ONE_VERSION);
      IntStream.range(0, 5).forEach(i -> failTwice());
    }

    assertThat(trouble.report().orElseThrow().message()).contains("waits for other tables");
    assertThat(trouble.isStuck()).isFalse();
    assertThat(rig.tell()).singleElement().asString().startsWith("snapshot.committed");
  }

  @Test
  void aTableThatIsRefusedAgainAndAgainInAnIdlePoolIsStuck() {
    MemoryPool pool = new MemoryPool(800 << 20);
    for (int poll = 0; poll < 8; poll++) {
      assertThat(trouble.isStuck()).isFalse();
      Throwable refusal;
      try (MemoryPool.Account metadata = pool.open();
          MemoryPool.Account list = pool.openNested()) {
        metadata.claim(600 << 20);
        refusal = catchThrowable(() -> list.claim(200 << 20));
      }
      trouble.add(refusal);
    }

    assertThat(trouble.isStuck()).isTrue();
  }

  @Test
  void aTableWhoseClaimsNeverFitTogetherIsStuck() {
    commitAHundredAtOnce();
    // Keeping the version takes 160,000 bytes, and planning its commits 70,000.
    rig.limitHeap(200_000);

    assertThatThrownBy(rig::poll)
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining("Raise -Xmx");
    failTwice();
    assertThat(trouble.isStuck()).isTrue();
  }

  private void failTwice() {
    IntStream.range(0, 2).forEach(i -> trouble.add(catchThrowable(rig::poll)));
  }

  private void commitAHundredAtOnce() {
    Transaction many = table.newTransaction();
    IntStream.range(0, 100).forEach(i -> many.newFastAppend().commit());
    many.commitTransaction();
  }

  private void commit(int times) {
    IntStream.range(0, times).forEach(i -> Lake.append(table, "eu"));
  }
}
