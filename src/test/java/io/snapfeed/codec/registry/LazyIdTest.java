package io.snapfeed.codec.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LazyIdTest {
  @Test
  void aFailureIsSharedForAMomentAndAnAnswerForEver() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    AtomicInteger asked = new AtomicInteger();
    LazyId id =
        new LazyId(
            () -> {
              if (asked.incrementAndGet() == 1) {
                throw new RetryLaterException("Down.");
              }
              return 7;
            },
            now::get);

    assertThatThrownBy(id::getAsInt).hasMessage("Down.");
    assertThatThrownBy(id::getAsInt).hasMessage("Down.");
    assertThat(asked).hasValue(1);

    now.set(Instant.EPOCH.plus(LazyId.RETRY_DELAY));
    assertThat(IntStream.range(0, 100).parallel().map(i -> id.getAsInt())).containsOnly(7);
    assertThat(asked).hasValue(2);
  }
}
