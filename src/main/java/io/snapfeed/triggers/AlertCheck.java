package io.snapfeed.triggers;

import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, at one moment, which of a table's alerts fire and resolve.
 *
 * <pre>
 * max_age      fires once the feed has read the table that long after its last change of data;
 *              resolves with the next change
 * max_removed  fires at a commit that removes more than the share; resolves at the next change of
 * max_shrink   data that does not. Going back as the last such alert advised never fires
 * any          resolves when the table or the rule is gone
 * </pre>
 */
public final class AlertCheck {
  /** While a table looks overdue, the feed's status is looked at this often. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  private final String table;
  private final List<AlertRule> rules;
  private final TableFacts facts;
  private final long nowMs;
  private final List<Firing> firing;
  private final List<TableHealth.ActiveAlert> unjudged = new ArrayList<>();
  private final List<TableAlert> records = new ArrayList<>();
  private long lastRecordAtMs;
  private @Nullable Long advisedSnapshotId;
  private @Nullable Duration lookAgain;

  /**
   * A table's alerts that have fired and not resolved.
   *
   * @param advisedSnapshotId the one that an alert last named to go back to
   */
  @StoredFormat
  public record Fired(List<Firing> firing, long lastRecordAtMs, @Nullable Long advisedSnapshotId) {
    public static final Fired NONE = new Fired(List.of(), 0, null);
  }

  /**
   * A condition that fires.
   *
   * @param lastChange the sequence of the last change of data before it fired, or 0
   */
  @StoredFormat
  record Firing(
      String alert,
      TableAlert.Condition condition,
      long sinceMs,
      long lastChange,
      @Nullable Long rollbackSnapshotId) {
    boolean isOf(AlertRule rule) {
      return alert.equals(rule.alert()) && condition == rule.condition();
    }
  }

  /** The rules are those that select the table. */
  public AlertCheck(
      String table, List<AlertRule> rules, TableFacts facts, Fired fired, long nowMs) {
    this.table = table;
    this.rules = facts.isWatched() ? rules : List.of();
    this.facts = facts;
    this.nowMs = nowMs;
    this.firing = new ArrayList<>(fired.firing());
    this.lastRecordAtMs = fired.lastRecordAtMs();
    this.advisedSnapshotId = fired.advisedSnapshotId();
    for (Firing alert : fired.firing()) {
      Optional<AlertRule> rule = this.rules.stream().filter(alert::isOf).findFirst();
      if (rule.isEmpty()) {
        resolve(
            alert,
            facts.isWatched()
                ? "is no longer covered by this alert"
                : "is dropped or no longer watched");
      } else if (alert.condition() == TableAlert.Condition.MAX_AGE) {
        if (alert.lastChange() < lastChange()) {
          resolve(alert, "has new data again");
        } else if (nowMs <= dueAtMs(rule.get())) {
          resolve(alert, "is within the alert's new limit");
        }
      }
    }
  }

  /** Judges the change of data that the facts end with. */
  public void judgeLastChange() {
    TableHealth.DataChange change = requireNonNull(facts.lastDataChange());
    boolean followsAdvice =
        advisedSnapshotId != null && advisedSnapshotId.equals(change.snapshotId());
    for (AlertRule rule : rules) {
      if (rule.condition() == TableAlert.Condition.MAX_AGE) {
        continue;
      }
      // Where the removed files are not listed, at least the shrinkage was removed.
      Double share =
          rule.condition() == TableAlert.Condition.MAX_REMOVED && change.removedShare() != null
              ? change.removedShare()
              : change.shrinkShare();
      boolean exceeds = share != null && share > rule.limit() && !followsAdvice;
      Firing earlier = find(rule).orElse(null);
      if (earlier == null) {
        if (exceeds) {
          fireRemoval(rule, change, requireNonNull(share));
        }
      } else if (change.snapshotId() != null
          && change.snapshotId().equals(earlier.rollbackSnapshotId())) {
        resolve(earlier, "is back at snapshot " + change.snapshotId());
      } else if (!exceeds) {
        resolve(earlier, "has had a later commit within the limit of " + rule.limitText());
      }
    }
  }

  /**
   * Judges the age of the data, once all of the table's published events are folded.
   *
   * @param status the feed's, if it has reported one
   * @param grace how long the feed may take to report that it has read the table
   */
  public void judgeAge(Optional<TableStatus> status, Duration grace) {
    long checkedThroughMs =
        status
            .filter(known -> known.sequence() <= facts.sequence() && facts.open() == null)
            .map(TableStatus::checkedThroughMs)
            .orElse(Long.MIN_VALUE);
    boolean isStopped =
        status
            .map(TableStatus::state)
            .filter(
                state -> state == TableStatus.State.FAILING || state == TableStatus.State.PAUSED)
            .isPresent();
    for (AlertRule rule : rules) {
      if (rule.condition() != TableAlert.Condition.MAX_AGE || find(rule).isPresent()) {
        continue;
      }
      long dueAtMs = dueAtMs(rule);
      if (nowMs <= dueAtMs) {
        lookAgainBy(Duration.ofMillis(dueAtMs - nowMs + 1));
      } else if (checkedThroughMs > dueAtMs) {
        fireAge(rule, checkedThroughMs);
      } else {
        lookAgainBy(LOOK_AGAIN);
        if (isStopped || nowMs - dueAtMs > grace.toMillis()) {
          unjudged.add(
              new TableHealth.ActiveAlert(
                  rule.alert(), rule.condition(), TableAlert.State.FEED_BEHIND, dueAtMs));
        }
      }
    }
  }

  /** What has begun and ended, in order. */
  public List<TableAlert> records() {
    return records;
  }

  public Fired fired() {
    return new Fired(List.copyOf(firing), lastRecordAtMs, advisedSnapshotId);
  }

  public List<TableHealth.ActiveAlert> active() {
    return Stream.concat(
            firing.stream()
                .map(
                    one ->
                        new TableHealth.ActiveAlert(
                            one.alert(), one.condition(), TableAlert.State.FIRING, one.sinceMs())),
            unjudged.stream())
        .toList();
  }

  /** When the age must be judged again, even if no event comes. */
  public Optional<Duration> lookAgain() {
    return Optional.ofNullable(lookAgain);
  }

  private void fireAge(AlertRule rule, long checkedThroughMs) {
    String message =
        "%s has had no new data since %s, which is more than %s. The feed is up to date."
            .formatted(
                table,
                Instant.ofEpochMilli(facts.quietSinceMs()).truncatedTo(ChronoUnit.SECONDS),
                rule.limitText());
    record(fire(rule, null), TableAlert.State.FIRING, message, null, checkedThroughMs);
  }

  private void fireRemoval(AlertRule rule, TableHealth.DataChange change, double share) {
    String message =
        String.format(
            Locale.ROOT,
            "One commit %s %.1f%% of %s, which is more than %s. To undo it, go back to snapshot"
                + " %s.",
            rule.condition() == TableAlert.Condition.MAX_REMOVED ? "removed" : "made a net loss of",
            100 * share,
            table,
            rule.limitText(),
            change.baseSnapshotId());
    advisedSnapshotId = change.baseSnapshotId();
    record(fire(rule, change.baseSnapshotId()), TableAlert.State.FIRING, message, share, null);
  }

  private Firing fire(AlertRule rule, @Nullable Long rollbackSnapshotId) {
    Firing alert =
        new Firing(rule.alert(), rule.condition(), nowMs, lastChange(), rollbackSnapshotId);
    firing.add(alert);
    return alert;
  }

  private void resolve(Firing alert, String predicate) {
    firing.remove(alert);
    record(alert, TableAlert.State.RESOLVED, table + " " + predicate + ".", null, null);
  }

  private void record(
      Firing alert,
      TableAlert.State state,
      String message,
      @Nullable Double share,
      @Nullable Long checkedThroughMs) {
    lastRecordAtMs = Math.max(nowMs, lastRecordAtMs + 1);
    records.add(
        new TableAlert(
            FeedRecord.FORMAT_VERSION,
            table,
            facts.uuid(),
            alert.alert(),
            alert.condition(),
            state,
            facts.sequence(),
            lastRecordAtMs,
            message,
            facts.settled().snapshotId(),
            alert.rollbackSnapshotId(),
            share,
            facts.dataChangedAtMs(),
            checkedThroughMs));
  }

  private Optional<Firing> find(AlertRule rule) {
    return firing.stream().filter(alert -> alert.isOf(rule)).findFirst();
  }

  private long lastChange() {
    return facts.lastDataChange() == null ? 0 : facts.lastDataChange().sequence();
  }

  private long dueAtMs(AlertRule rule) {
    return (long) (facts.quietSinceMs() + rule.limit());
  }

  private void lookAgainBy(Duration delay) {
    lookAgain = lookAgain == null || delay.compareTo(lookAgain) < 0 ? delay : lookAgain;
  }
}
