package io.snapfeed.service.audit;

import io.snapfeed.archive.FeedContact;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.replay.source.TableEnd;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reaches the feed through its topics, for one pass of the archiver. */
final class KafkaContact implements FeedContact, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaContact.class);

  private final FeedEnds feed;
  private @Nullable ControlSender sender;

  /** If Kafka refuses one request it refuses all, and each may take its whole timeout. */
  private boolean refused;

  KafkaContact(FeedEnds feed) {
    this.feed = feed;
  }

  @Override
  public Map<String, TableEnd> ends() {
    return feed.all();
  }

  @Override
  public boolean askForBaseline(String table) {
    if (refused) {
      return false;
    } else if (sender == null) {
      sender = new ControlSender(feed.kafka());
    }
    try {
      Threads.join(sender.send(new ControlRequest(ControlRequest.Action.BASELINE, table)));
      LOG.info("Asked the feed for a baseline of {}, since some of its records are lost", table);
    } catch (SnapfeedException e) {
      refused = true;
      LOG.warn(
          "Cannot ask for a baseline of {}, some of whose records are lost. The next pass tries"
              + " again. You can also run `snapfeed baseline`. {}",
          table,
          e.getMessage());
    }
    return !refused;
  }

  @Override
  public void close() {
    if (sender != null) {
      sender.close();
    }
  }
}
