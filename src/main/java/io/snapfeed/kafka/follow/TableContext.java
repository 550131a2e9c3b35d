package io.snapfeed.kafka.follow;

import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** What a follower may ask about its table, and where it writes. Only for its working methods. */
public final class TableContext {
  private final String table;
  private final long sinceMs;
  private final StageSession session;
  private final CommitQueue commits;
  private StageOutput output = new StageOutput();

  TableContext(String table, long sinceMs, StageSession session, CommitQueue commits) {
    this.table = table;
    this.sinceMs = sinceMs;
    this.session = session;
    this.commits = commits;
  }

  public String table() {
    return table;
  }

  /** When the stage first ran with its present choice of tables. */
  public long sinceMs() {
    return sinceMs;
  }

  /** When an operator last asked for this, by Kafka's record of the request. */
  public Optional<Long> requestedAtMs(ControlRequest.Action action) {
    return session.requests().latest(action, table);
  }

  /** For a stage that has topics of its own for each table. */
  public TopicSetup topics() {
    return session.setup();
  }

  /**
   * A record that Kafka refuses makes the whole shard start again, so a follower checks its topic
   * and its size first.
   */
  public void send(ProducerRecord<byte[], byte[]> record) {
    output.send(record);
  }

  /** Sets a part of the table's state. The name holds no space. Null removes it. */
  public void store(String part, byte @Nullable [] value) {
    if (value != null && value.length > session.largestState()) {
      throw new ActionRequiredException(
          "Its cursor has %d bytes, more than %s takes. Raise that topic's max.message.bytes."
              .formatted(value.length, session.options().topics().cursors()));
    }
    output.store(StageRecords.stateKey(part, table), value);
  }

  /** Runs the action on another thread once what was written so far is committed. */
  public void afterCommit(Runnable action) {
    output.onCommit.add(action);
  }

  /** Whether enough for a transaction was written since the last flush. */
  public boolean isFull() {
    return output.bytes() >= session.options().transactionBytes();
  }

  /**
   * Hands over what was written, to be committed all or nothing and in order. It waits only while
   * the shard has too much to commit. If that commit fails, every follower of the shard is
   * discarded.
   */
  public void flush() {
    if (!output.isEmpty()) {
      commits.submit(output);
      discard();
    }
  }

  void flushAt(StageRecords.Position position) {
    output.store(StageRecords.positionKey(table), Json.write(position));
    flush();
  }

  /** Drops what was written since the last flush, as a failure that leaves the follower does. */
  public void discard() {
    output = new StageOutput();
  }
}
