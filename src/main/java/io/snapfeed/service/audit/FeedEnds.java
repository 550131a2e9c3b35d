package io.snapfeed.service.audit;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.publish.CursorEnds;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.Witness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the feed says that its tables' logs end. The cursors are exact. The statuses lag, and serve
 * where a cursor is gone or may not be read. Ask before reading the events, or a log that grows
 * would seem cut. Safe for use by many threads.
 */
public final class FeedEnds {
  private static final Logger LOG = LoggerFactory.getLogger(FeedEnds.class);

  private final KafkaAccess kafka;
  private final CursorEnds cursors;

  public FeedEnds(KafkaAccess kafka) {
    this.kafka = kafka;
    this.cursors = new CursorEnds(kafka);
  }

  KafkaAccess kafka() {
    return kafka;
  }

  Optional<TableEnd> of(String table) {
    return ifReadable(() -> cursors.of(table), Optional.<TableEnd>empty())
        .or(() -> Optional.ofNullable(reported().get(table)));
  }

  /** By table. */
  Map<String, TableEnd> all() {
    Map<String, TableEnd> all = reported();
    all.putAll(ifReadable(cursors::all, Map.of()));
    return all;
  }

  private Map<String, TableEnd> reported() {
    Map<String, TableEnd> ends = new TreeMap<>();
    for (TableStatus status :
        ifReadable(() -> StatusTopic.read(kafka).values(), List.<TableStatus>of())) {
      if (status.sequence() > 0) {
        boolean live =
            status.state() != TableStatus.State.ABSENT
                && status.state() != TableStatus.State.UNWATCHED;
        ends.put(
            status.table(),
            new TableEnd(new Witness("the feed's status", status.sequence(), null), live));
      }
    }
    return ends;
  }

  /**
   * A reader with a right to the events alone still gets answers, as it does if these are damaged.
   */
  private static <T> T ifReadable(Supplier<T> read, T otherwise) {
    try {
      return read.get();
    } catch (SnapfeedException e) {
      if (!(e instanceof CorruptLogException
          || KafkaAccess.isCausedBy(e, AuthorizationException.class))) {
        throw e;
      }
      LOG.debug("Cannot read a topic, so it is left out. {}", e.getMessage());
      return otherwise;
    }
  }
}
