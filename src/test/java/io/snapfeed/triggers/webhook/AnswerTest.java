package io.snapfeed.triggers.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "120                           | PT2M",
        "999999999999999999            | PT1H",
        "Thu, 01 Jan 2026 00:00:30 GMT | PT30S",
        "Wed, 31 Dec 2025 00:00:30 GMT | PT0S",
        "-5                            | PT0S",
        "soon                          | PT0S"
      })
  void retryAfterIsSecondsOrADate(String header, Duration wait) {
    assertThat(
            new Answer(429, "", Optional.of(header))
                .requestedWait(Instant.parse("2026-01-01T00:00:00Z")))
        .isEqualTo(wait);
  }
}
