package io.snapfeed.triggers.webhook;

import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What a receiver answered.
 *
 * @param body its start, up to a limit
 * @param retryAfter the header of that name, as it came
 */
record Answer(int status, String body, Optional<String> retryAfter) {
  private static final Duration MAX_WAIT = Duration.ofHours(1);

  boolean isSuccess() {
    return status / 100 == 2;
  }

  /** Whether the same request may pass later, with nothing changed. */
  boolean isTemporary() {
    return status == 408 || status == 429 || status >= 500;
  }

  /** Some servers, Airflow among them, answer a bad token with 403. */
  boolean refusesToken() {
    return status == 401 || status == 403;
  }

  /** How long the receiver asks to be left alone, in seconds or as a date. */
  Duration requestedWait(Instant now) {
    String text = retryAfter.orElse("0").strip();
    try {
      Duration asked =
          text.matches("\\d{1,18}")
              ? Duration.ofSeconds(Long.parseLong(text))
              : Duration.between(
                  now, ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
      return asked.isNegative() ? Duration.ZERO : Collections.min(List.of(asked, MAX_WAIT));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
  }
}
