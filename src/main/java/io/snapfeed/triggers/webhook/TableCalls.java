package io.snapfeed.triggers.webhook;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.follow.PostponedException;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.triggers.TriggerDraft;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's calls to one webhook. At most one call is stored. Later records stay in their topic
 * until it is done, unless they can be merged into it.
 *
 * <pre>
 * no call     a wanted record comes                     gathering
 * gathering   a trigger comes, with a min-interval      gathering, with both merged
 * gathering   the interval since the last call is over  sealed, and committed before any attempt
 * sealed      an attempt fails                          sealed
 * sealed      it is delivered, or an operator skips it  no call
 * </pre>
 */
final class TableCalls implements TableFollower<ConsumerRecord<String, byte[]>> {
  private static final Logger LOG = LoggerFactory.getLogger(TableCalls.class);
  private static final String CALL = "call";
  private static final String PACE = "pace";
  private static final int MAX_QUOTED_CHARACTERS = 300;

  private final WebhookStage stage;
  private final Webhook webhook;
  private final TableContext table;
  private final long intervalMs;
  private volatile @Nullable Notice call;
  private volatile Pace pace;
  private @Nullable SnapfeedException lastFailure;

  /**
   * The small part of the state, which every attempt writes.
   *
   * @param lastTrigger the sequence of the last trigger that was read, wanted or not
   * @param sealedAtMs when the call's content was fixed; null while it may still grow
   * @param retryAtMs the earliest time of the next attempt, if the receiver has named one
   * @param deliveredAtMs when the last call was accepted
   */
  @StoredFormat
  record Pace(
      @Nullable Long lastTrigger, @Nullable Long sealedAtMs, long retryAtMs, long deliveredAtMs) {
    Pace reading(long sequence) {
      return new Pace(sequence, sealedAtMs, retryAtMs, deliveredAtMs);
    }

    Pace sealed(long nowMs, long notBeforeMs) {
      return new Pace(
          lastTrigger, requireNonNullElse(sealedAtMs, nowMs), notBeforeMs, deliveredAtMs);
    }

    Pace finished(long atMs) {
      return new Pace(lastTrigger, null, 0, atMs);
    }
  }

  TableCalls(WebhookStage stage, TableContext table, Map<String, byte[]> state) {
    this.stage = stage;
    this.webhook = stage.receiver().webhook();
    this.table = table;
    this.intervalMs = stage.isForAlerts() ? 0 : webhook.minInterval().toMillis();
    this.call = table.read(state, CALL, Notice.class).orElse(null);
    this.pace = table.read(state, PACE, Pace.class).orElse(new Pace(null, null, 0, 0));
  }

  @Override
  public void handle(ConsumerRecord<String, byte[]> record) {
    Notice next = read(record);
    if (next == null) {
      return;
    }
    Trigger trigger = next.trigger();
    Trigger gathered = call == null || pace.sealedAtMs() != null ? null : call.trigger();
    boolean merges =
        intervalMs > 0
            && gathered != null
            && trigger != null
            && TriggerDraft.canMerge(gathered, trigger);
    if (!merges) {
      deliver()
          .ifPresent(
              wait -> {
                throw PostponedException.untilDue(wait);
              });
    }
    if (trigger == null) {
      keep(next);
      return;
    }
    Trigger whole = followsLoss(trigger) ? TriggerDraft.afterLoss(trigger) : trigger;
    if (merges) {
      // One that is not wanted is merged too, or the sums would not cover the range.
      keep(Notice.of(TriggerDraft.merge(requireNonNull(gathered), whole)));
    } else if (webhook.wants(whole)) {
      keep(Notice.of(whole));
    }
    keep(pace.reading(trigger.sequence()));
  }

  @Override
  public void caughtUp() {
    deliver().ifPresent(table::wakeAfter);
  }

  @Override
  public Standing standing() {
    Notice open = call;
    Long sealedAtMs = pace.sealedAtMs();
    return open == null || sealedAtMs == null
        ? Standing.IDLE
        : new Standing(open.sequence(), open.position(), sealedAtMs, null, null, false);
  }

  /** Null for a record that the feed did not write, which stands for no commit. */
  private @Nullable Notice read(ConsumerRecord<String, byte[]> record) {
    byte[] value = requireNonNullElse(record.value(), new byte[0]);
    String what =
        "Offset %d of %s-%d".formatted(record.offset(), record.topic(), record.partition());
    try {
      if (stage.isForAlerts()) {
        return Notice.of(TriggerJson.readAlert(value, what));
      }
      return Notice.of(TriggerJson.readTrigger(value, what));
    } catch (CorruptLogException e) {
      LOG.warn(
          "{} Only the feed may write to that topic. No call to {} is made for it.",
          e.getMessage(),
          webhook);
      return null;
    }
  }

  private boolean followsLoss(Trigger trigger) {
    boolean isLost =
        pace.lastTrigger() != null
            && trigger.previousSequence() != null
            && trigger.previousSequence() > pace.lastTrigger();
    if (isLost) {
      LOG.warn(
          "Triggers of {} before sequence {} never reached {}, because retention removed them or"
              + " the table was left out. The table's next call has the fields gap and reset set to"
              + " true.",
          table.table(),
          trigger.sequence(),
          webhook);
    }
    return isLost;
  }

  /**
   * Finishes the stored call, if there is one, or says how long it must still wait for its turn.
   */
  private Optional<Duration> deliver() {
    Notice open = call;
    if (open == null) {
      return Optional.empty();
    }
    long nowMs = stage.clock().millis();
    if (table.isSkipped(open.position())) {
      LOG.warn(
          "Skipped the call to {} for sequence {} of {}, as an operator asked",
          webhook,
          open.sequence(),
          table.table());
      finish(WebhookStage.Outcome.SKIPPED, pace.deliveredAtMs());
      return Optional.empty();
    } else if (intervalMs > 0
        && pace.sealedAtMs() == null
        && nowMs < pace.deliveredAtMs() + intervalMs) {
      return Optional.of(Duration.ofMillis(pace.deliveredAtMs() + intervalMs - nowMs));
    } else if (nowMs < pace.retryAtMs()) {
      table.wakeAfter(Duration.ofMillis(pace.retryAtMs() - nowMs));
      throw requireNonNullElse(
          lastFailure,
          new RetryLaterException("The receiver has asked for a pause with Retry-After."));
    }
    // The commit also shows that the table is still this instance's, so a retry needs one too.
    keep(pace.sealed(nowMs, 0));
    table.commit();
    attempt(open);
    finish(WebhookStage.Outcome.DELIVERED, stage.clock().millis());
    return Optional.empty();
  }

  private void attempt(Notice open) {
    try {
      Answer answer = stage.receiver().call(open);
      if (answer.isTemporary()) {
        pauseFor(answer.requestedWait(stage.clock().instant()));
        throw new RetryLaterException(describe(answer));
      } else if (!answer.isSuccess()) {
        throw new ActionRequiredException(
            describe(answer)
                + " Later calls wait. Fix the receiver or the settings webhook.%s.*, or run `snapfeed webhook skip %s %s`."
                    .formatted(webhook.name(), webhook.name(), table.table()));
      }
    } catch (SnapfeedException e) {
      lastFailure = e;
      stage.count(
          e instanceof RetryLaterException
              ? WebhookStage.Outcome.FAILED
              : WebhookStage.Outcome.REFUSED);
      throw e;
    }
  }

  private void pauseFor(Duration wait) {
    if (!wait.isZero()) {
      long nowMs = stage.clock().millis();
      keep(pace.sealed(nowMs, nowMs + wait.toMillis()));
      table.flush();
      table.wakeAfter(wait);
    }
  }

  private void finish(WebhookStage.Outcome outcome, long deliveredAtMs) {
    table.store(CALL, null);
    call = null;
    keep(pace.finished(deliveredAtMs));
    table.flush();
    lastFailure = null;
    stage.count(outcome);
  }

  private void keep(Notice next) {
    table.store(CALL, Json.write(next));
    call = next;
  }

  private void keep(Pace next) {
    table.store(PACE, Json.write(next));
    pace = next;
  }

  private static String describe(Answer answer) {
    String line = answer.body().replaceAll("[\\s\\p{Cc}\\p{Cf}]+", " ").strip();
    String quote =
        line.length() > MAX_QUOTED_CHARACTERS
            ? line.substring(0, MAX_QUOTED_CHARACTERS) + "..."
            : line;
    return "The receiver answered "
        + answer.status()
        + (answer.status() / 100 == 3
            ? ", and redirects are not followed"
            : quote.isEmpty() ? "" : " (" + quote + ")")
        + ".";
  }
}
