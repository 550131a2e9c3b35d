package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.memory.MemoryPool;
import org.junit.jupiter.api.Test;

class ReplayBudgetTest {
  private static final long HEAP = 256 << 20;
  private static final long DEFAULT_MAX_FILES = HEAP / 2048;

  private final MemoryPool pool = new MemoryPool(HEAP);

  @Test
  void twoReplaysAtTheDefaultLimitFitAndGiveTheirMemoryBack() {
    try (ReplayBudget one = replay(DEFAULT_MAX_FILES);
        ReplayBudget other = replay(DEFAULT_MAX_FILES)) {
      assertThat(pool.maxBytes() - pool.freeBytes()).isBetween(HEAP / 4, HEAP / 3);
    }

    assertThat(pool.freeBytes()).isEqualTo(pool.maxBytes());
  }

  @Test
  void inAFullHeapOnlyALargeReplayMustTryAgain() {
    pool.open().claim(pool.maxBytes());

    replay(1000).close();
    assertThatThrownBy(() -> replay(DEFAULT_MAX_FILES))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("Cannot replay lake.db.t");
  }

  /** A budget that has seen a table of this many files. */
  private ReplayBudget replay(long files) {
    Tally tally = new Tally(Counts.NONE, new Totals(files, 0, 0, 0, 0), Partitions.NONE);
    Part only = new Part(0, true, false, true);
    FeedRecord record =
        new FeedRecord(
            "lake.db.t", 1, null, null, only, Details.NONE, null, FileLists.EMPTY, tally);
    ReplayBudget budget = new ReplayBudget(value -> record, DEFAULT_MAX_FILES, pool);
    budget.decode(new byte[0]);
    return budget;
  }
}
