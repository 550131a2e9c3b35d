package io.snapfeed.client;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.TriggerJson;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Trigger;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Hands on one partition's triggers, and checks that each follows the table's last. */
final class TriggerReader implements PartitionProgress {
  private final Predicate<String> selected;
  private final ToLongFunction<String> storedSequence;
  private final Consumer<Trigger> handler;
  private final Map<String, Long> handled = new HashMap<>();
  private long position;

  TriggerReader(
      Predicate<String> selected,
      ToLongFunction<String> storedSequence,
      Consumer<Trigger> handler) {
    this.selected = selected;
    this.storedSequence = storedSequence;
    this.handler = handler;
  }

  @Override
  public void accept(ConsumerRecord<String, byte[]> stored) {
    if (stored.key() == null || selected.test(stored.key())) {
      String what =
          "The trigger at offset %d of %s-%d"
              .formatted(stored.offset(), stored.topic(), stored.partition());
      handOn(TriggerJson.readTrigger(requireNonNullElse(stored.value(), new byte[0]), what));
    }
    position = stored.offset() + 1;
  }

  @Override
  public void reached(long offset) {
    position = offset;
  }

  @Override
  public Optional<GroupPosition> checkpoint() {
    return Optional.of(GroupPosition.at(position));
  }

  @Override
  public void release() {}

  private void handOn(Trigger trigger) {
    long last = handled.computeIfAbsent(trigger.table(), storedSequence::applyAsLong);
    if (trigger.sequence() <= last) {
      return;
    } else if (last > 0 && requireNonNullElse(trigger.previousSequence(), 0L) > last) {
      throw new ActionRequiredException(
          String.format(
              "Cannot resume %s after sequence %s: the group has passed its trigger %s. Reset the"
                  + " group's offsets to the earliest.",
              trigger.table(), last, trigger.previousSequence()));
    }
    handler.accept(trigger);
    handled.put(trigger.table(), trigger.sequence());
  }
}
