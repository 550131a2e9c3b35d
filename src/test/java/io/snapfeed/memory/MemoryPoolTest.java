package io.snapfeed.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.memory.MemoryPool.Account;
import io.snapfeed.memory.MemoryPool.BusyException;
import io.snapfeed.testing.Snapfeed;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The timeout only ends a deadlock. */
@Timeout(120)
class MemoryPoolTest {
  private static final long MB = 1 << 20;

  private final MemoryPool pool = new MemoryPool(800 * MB, Duration.ofDays(1));

  private record Waiter(Thread thread, FutureTask<Account> account) {}

  @Test
  void aGrowingClaimIsRefusedForNowOrForGood() {
    Account other = pool.open();
    other.claim(500 * MB);
    MemoryPool.Claim claim = pool.open().claim(100 * MB);

    assertThatThrownBy(() -> claim.growTo(101 * MB)).isInstanceOf(BusyException.class);
    other.close();
    claim.growTo(600 * MB);
    assertThatThrownBy(() -> claim.growTo(601 * MB)).isInstanceOf(ActionRequiredException.class);
    claim.close();
    assertThat(pool.freeBytes()).isEqualTo(600 * MB);
  }

  @Test
  void workOfAKnownSizeWaitsInTheOrderOfItsArrival() throws Exception {
    Account first = pool.reserve(300 * MB);
    Waiter large = waitFor(350 * MB);
    Waiter wouldFit = waitFor(100 * MB);

    first.close();
    Account second = large.account().get();
    assertThat(wouldFit.account()).isNotDone();
    second.close();

    wouldFit.account().get();
    assertThat(pool.freeBytes()).isEqualTo(500 * MB);
  }

  @Test
  void oneReservationThatNeverEndsHoldsUpNoOther() {
    MemoryPool impatient = new MemoryPool(800 * MB, Duration.ofMillis(1));
    impatient.reserve(350 * MB);

    impatient.reserve(200 * MB);

    assertThat(impatient.freeBytes()).isEqualTo(50 * MB);
  }

  @Test
  void nestedWorkFitsBesideMetadataThatFillsThePool() {
    pool.open().claim(600 * MB);
    MemoryPool.Claim list = pool.openNested().claim(100 * MB);

    assertThatThrownBy(() -> list.growTo(101 * MB)).isInstanceOf(BusyException.class);
  }

  @Test
  void smallWorkNeitherWaitsNorIsRefused() throws Exception {
    Account all = pool.reserve(600 * MB);
    Waiter large = waitFor(7 * MB);

    pool.reserve(6 * MB);
    pool.open().claim(6 * MB);
    all.close();

    large.account().get();
    assertThat(pool.freeBytes()).isEqualTo(581 * MB);
  }

  @Test
  void optionalWorkTakesOnlyWhatIsFreeAndGivesWayToThoseWhoWait() throws Exception {
    Account first = pool.reserve(300 * MB);
    assertThat(pool.tryReserve(101 * MB)).isEmpty();
    pool.tryReserve(100 * MB).orElseThrow().close();

    Waiter next = waitFor(200 * MB);
    assertThat(pool.tryReserve(1)).isEmpty();
    first.close();
    next.account().get();
    assertThat(pool.tryReserve(1)).isPresent();
  }

  @Test
  void nobodyWaitsForMetadataOrOptionalWorkWhichItMayHoldItself() {
    assertThat(pool.tryReserve(100 * MB)).isPresent();
    pool.open().claim(500 * MB);

    pool.reserve(100 * MB).close();
    assertThatThrownBy(() -> pool.reserve(101 * MB)).isInstanceOf(BusyException.class);
    pool.reserve(100 * MB).close();
  }

  @Test
  void claimsAreServedFromTheReservationFirst() {
    Account account = pool.reserve(100 * MB);
    pool.open().claim(500 * MB);

    account.claim(60 * MB);
    account.claim(40 * MB);
    assertThatThrownBy(() -> account.claim(MB)).isInstanceOf(BusyException.class);
    account.close();
    account.close();
    assertThat(pool.freeBytes()).isEqualTo(100 * MB);
  }

  @Test
  void anInterruptedWaiterTakesNothingAndLetsTheNextIn() throws Exception {
    pool.reserve(300 * MB);
    Waiter stopped = waitFor(200 * MB);
    Waiter next = waitFor(100 * MB);

    stopped.thread().interrupt();

    assertThatThrownBy(stopped.account()::get).hasCauseInstanceOf(RetryLaterException.class);
    next.account().get();
    assertThat(pool.freeBytes()).isEqualTo(200 * MB);
  }

  @Test
  void pollsThatHoldMetadataWhileTheyWaitAllFinishAndGiveEverythingBack() throws Exception {
    List<FutureTask<Void>> polls =
        IntStream.range(0, 16)
            .mapToObj(seed -> new FutureTask<Void>(() -> poll(new Random(seed)), null))
            .toList();
    polls.forEach(poll -> Threads.start("test", poll));

    for (FutureTask<Void> poll : polls) {
      poll.get();
    }
    assertThat(pool.freeBytes()).isEqualTo(600 * MB);
  }

  private void poll(Random random) {
    for (int done = 0; done < 200; ) {
      try (Account metadata = pool.open()) {
        metadata.claim(random.nextInt(100) * MB);
        try (Account diff = pool.reserve(random.nextInt(200) * MB)) {
          pool.tryReserve(random.nextInt(50) * MB).ifPresent(Account::close);
          done++;
        }
      } catch (BusyException e) {
        // It tries again, as a poll does.
      }
    }
  }

  private Waiter waitFor(long bytes) {
    FutureTask<Account> account = new FutureTask<>(() -> pool.reserve(bytes));
    Thread thread = Threads.start("test", account);
    await().atMost(Snapfeed.PATIENCE).until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    return new Waiter(thread, account);
  }
}
