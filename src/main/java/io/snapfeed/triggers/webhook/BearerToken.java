package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A webhook's token, fetched when it is first needed and when it is refused. For many threads. */
final class BearerToken {
  private final String settingKey;
  private final Webhook.Login login;
  private final Poster poster;
  private final Lock lock = new ReentrantLock();
  private volatile @Nullable String token;

  /** Every table that is held would try a wrong password, which can lock the account. */
  private final RetryState refusals = new RetryState(Duration.ofSeconds(2), Duration.ofMinutes(15));

  private @Nullable ActionRequiredException refusal;
  private long askAgainAtNanos;

  BearerToken(String webhook, Webhook.Login login, Poster poster) {
    this.settingKey = "webhook." + webhook + ".auth";
    this.login = login;
    this.poster = poster;
  }

  Optional<String> current() {
    return Optional.ofNullable(token);
  }

  /** A token other than the refused one, if any was. Calls that were refused together share it. */
  String replace(@Nullable String refused) {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      throw new CancellationException("Interrupted");
    }
    try {
      String latest = token;
      if (latest == null || latest.equals(refused)) {
        latest = fetchUnlessJustRefused();
        token = latest;
      }
      return latest;
    } finally {
      lock.unlock();
    }
  }

  private String fetchUnlessJustRefused() {
    if (refusal != null && System.nanoTime() - askAgainAtNanos < 0) {
      throw refusal;
    }
    try {
      String fetched = fetch();
      refusals.succeeded();
      return fetched;
    } catch (ActionRequiredException e) {
      refusal = e;
      askAgainAtNanos = System.nanoTime() + refusals.failed().toNanos();
      throw e;
    }
  }

  /** No failure quotes the answer, which may hold the credentials or a token. */
  private String fetch() {
    String type = login.isJson() ? "application/json" : "application/x-www-form-urlencoded";
    String cannot = "Cannot get a token from " + settingKey + ".url: ";
    Answer answer;
    try {
      answer =
          poster.post(
              login.url(),
              Map.of("Content-Type", type, "Accept", "application/json"),
              login.body().getBytes(UTF_8));
    } catch (IOException e) {
      throw new RetryLaterException(cannot + e.getMessage() + ".");
    }
    if (answer.isTemporary()) {
      throw new RetryLaterException(cannot + "it answered " + answer.status() + ".");
    } else if (!answer.isSuccess()) {
      throw new ActionRequiredException(
          cannot
              + "it answered %d. Check that URL, and the credentials in %s.body."
                  .formatted(answer.status(), settingKey));
    }
    return tokenIn(answer.body())
        .orElseThrow(
            () ->
                new ActionRequiredException(
                    cannot + "its answer is not JSON with an access_token. Check the URL."));
  }

  private static Optional<String> tokenIn(String body) {
    try {
      return Optional.ofNullable(Json.MAPPER.readTree(body).path("access_token").textValue())
          .filter(text -> text.matches("\\p{Graph}+"));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }
}
