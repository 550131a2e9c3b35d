package io.snapfeed.codec;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.Trigger;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads the records of the triggers and alerts topics, and refuses any other JSON. */
public final class TriggerJson {
  private TriggerJson() {}

  /** {@code what} names the record in a failure. */
  public static Trigger readTrigger(byte[] value, String what) {
    Trigger trigger = Json.read(value, Trigger.class, what);
    require(what, trigger.formatVersion(), trigger.table(), trigger.counts(), trigger.partitions());
    if (trigger.firstSequence() < 1 || !isWhole(trigger)) {
      throw new CorruptLogException(
          what + " is not a trigger. Check that you are reading the triggers topic.");
    }
    return trigger;
  }

  public static TableAlert readAlert(byte[] value, String what) {
    TableAlert alert = Json.read(value, TableAlert.class, what);
    require(what, alert.formatVersion(), alert.table(), alert.alert(), alert.state());
    return alert;
  }

  private static boolean isWhole(Trigger trigger) {
    return allPresent(trigger.counts().added(), trigger.counts().removed())
        && allPresent(trigger.changes().toArray())
        && trigger.partitions().entries().stream()
            .allMatch(entry -> allPresent(entry) && allPresent(entry.added(), entry.removed()));
  }

  private static boolean allPresent(Object... fields) {
    return Stream.of(fields).allMatch(Objects::nonNull);
  }

  private static void require(String what, int formatVersion, Object... fields) {
    if (formatVersion > FeedRecord.FORMAT_VERSION) {
      throw new ActionRequiredException(
          what + " has format " + formatVersion + ", from a later release. Upgrade snapfeed.");
    } else if (!allPresent(fields)) {
      throw new CorruptLogException(what + " lacks a field that the feed always writes.");
    }
  }
}
