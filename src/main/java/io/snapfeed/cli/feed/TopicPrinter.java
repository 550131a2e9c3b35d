package io.snapfeed.cli.feed;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.output.EventLines;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.cli.output.WaitingNotes;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.Units;
import io.snapfeed.triggers.ChangeText;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Prints the records of the events topic, or of the triggers topic, as they arrive. */
final class TopicPrinter implements TopicReader.Follower {
  private final Predicate<String> selected;
  private final Consumer<byte[]> print;
  private final WaitingNotes waitingNotes = new WaitingNotes();
  private boolean quiet;

  private TopicPrinter(Predicate<String> selected, Consumer<byte[]> print) {
    this.selected = selected;
    this.print = print;
  }

  static TopicPrinter ofEvents(Predicate<String> selected, boolean json) {
    RecordDecoder decoder = new AnyFormatDecoder();
    EventLines lines = new EventLines(/* namesTable= */ true);
    return new TopicPrinter(
        selected,
        value -> {
          FeedRecord record = decoder.decode(value);
          if (!json) {
            lines.add(record).ifPresent(Terminal::line);
          } else {
            // Stored JSON is passed on as it is, with any fields of a later release.
            Terminal.line(value[0] == '{' ? value : new JsonCodec().encode(record));
          }
        });
  }

  static TopicPrinter ofTriggers(Predicate<String> selected, boolean json) {
    return new TopicPrinter(
        selected,
        value -> {
          Trigger trigger = TriggerJson.readTrigger(value, "The trigger");
          if (json) {
            Terminal.line(value);
          } else {
            Terminal.line(
                Units.time(trigger.changedAtMs())
                    + "  #"
                    + trigger.sequence()
                    + "  "
                    + ChangeText.of(trigger));
          }
        });
  }

  /** Does not say that it is waiting for the topic. */
  TopicPrinter quietly() {
    quiet = true;
    return this;
  }

  @Override
  public void accept(ConsumerRecord<String, byte[]> stored) {
    if (stored.key() != null && !selected.test(stored.key())) {
      return;
    }
    try {
      print.accept(requireNonNullElse(stored.value(), new byte[0]));
    } catch (CorruptLogException e) {
      Terminal.flush();
      throw new CorruptLogException(
          "Cannot read offset %s of %s-%s. %s Only the feed may write to this topic."
              .formatted(stored.offset(), stored.topic(), stored.partition(), e.getMessage()),
          e);
    }
  }

  @Override
  public void afterBatch() {
    Terminal.flush();
  }

  @Override
  public void waiting(String why) {
    if (!quiet) {
      waitingNotes.say(why);
    }
  }
}
