package io.snapfeed.cli.feed;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.output.EventLines;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.topics.TopicReader;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Prints the records of the events topic as they arrive. */
final class TopicPrinter implements TopicReader.Follower {
  private final RecordDecoder decoder;
  private final Predicate<String> selected;
  private final boolean json;
  private final EventLines lines = new EventLines(/* namesTable= */ true);
  private String lastNote = "";
  private boolean quiet;

  TopicPrinter(RecordDecoder decoder, Predicate<String> selected, boolean json) {
    this.decoder = decoder;
    this.selected = selected;
    this.json = json;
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
      byte[] value = requireNonNullElse(stored.value(), new byte[0]);
      FeedRecord record = decoder.decode(value);
      if (!json) {
        lines.add(record).ifPresent(Terminal::line);
      } else {
        // Stored JSON is passed on as it is, with any fields of a later release.
        Terminal.line(value[0] == '{' ? value : new JsonCodec().encode(record));
      }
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
    if (!quiet && !why.equals(lastNote)) {
      Terminal.note(why + " Waiting.");
    }
    lastNote = why;
  }
}
