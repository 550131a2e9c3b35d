package io.snapfeed.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.testing.Snapfeed;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackgroundLoopTest {
  @Test
  void goesOnAfterAnExceptionAndAnErrorAndIsSilentOnceStopped() {
    List<Throwable> heard = new CopyOnWriteArrayList<>();
    AtomicInteger attempts = new AtomicInteger();
    RetryState retries = new RetryState(Duration.ofMillis(1), Duration.ofMillis(2));
    BackgroundLoop loop =
        new BackgroundLoop(
                "test",
                retries,
                () -> {
                  switch (attempts.incrementAndGet()) {
                    case 1 -> throw new IllegalStateException();
                    case 2 -> throw new StackOverflowError();
                    default -> {
                      try {
                        new CountDownLatch(1).await();
                      } catch (InterruptedException e) {
                        throw new IllegalStateException("as Kafka's clients do", e);
                      }
                    }
                  }
                },
                heard::add)
            .start();

    await().atMost(Snapfeed.PATIENCE).until(() -> attempts.get() == 3);
    loop.interrupt();
    loop.awaitEnd(Snapfeed.PATIENCE);

    assertThat(heard)
        .hasExactlyElementsOfTypes(IllegalStateException.class, StackOverflowError.class);
    assertThat(attempts).hasValue(3);
  }

  @Test
  void theBackoffDoublesUpToItsLimitAndASuccessEndsIt() {
    RetryState retries = new RetryState(Duration.ofMillis(100), Duration.ofMillis(500));
    for (long full : List.of(100L, 200L, 400L, 500L, 500L)) {
      assertThat(retries.failed().toMillis()).isBetween(full / 2, full);
    }
    retries.succeeded();
    assertThat(retries.failed().toMillis()).isBetween(50L, 100L);
  }

  @Test
  void eachKindOfFailureIsLoggedOnceInARun() {
    RetryState retries = new RetryState(Duration.ZERO, Duration.ZERO);
    assertThat(retries.succeeded()).isFalse();

    assertThat(
            Stream.of("Denied, request a1", "Timed out", "Denied, request b2")
                .map(retries::isWorthLogging))
        .containsExactly(true, true, false);
    assertThat(retries.succeeded()).isTrue();
    assertThat(retries.isWorthLogging("Timed out")).isTrue();
  }
}
