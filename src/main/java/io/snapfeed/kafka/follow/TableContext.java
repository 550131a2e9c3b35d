package io.snapfeed.kafka.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.topics.TopicSetup;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What a follower may ask about its table, and where it writes. Only for its working methods. */
public final class TableContext {
  private final String table;
  private final int partition;
  private final long sinceMs;
  private final StageSession session;
  private final CommitQueue commits;
  private StageOutput output = new StageOutput();
  private long offset;
  private @Nullable Duration wakeUp;

  TableContext(
      String table, int partition, long sinceMs, StageSession session, CommitQueue commits) {
    this.table = table;
    this.partition = partition;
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

  /** Whether the item that is being handled was published after the stage first ran. */
  public boolean isNew() {
    return offset >= session.startOffset(partition);
  }

  /** Whether an operator has asked to give up on the output at this position. */
  public boolean isSkipped(long position) {
    return session.requests().isSkipped(table, position);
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

  /** Sends to one of {@link Stage#topics}, under the table's name and on its one partition. */
  public void send(String topic, byte @Nullable [] value, Iterable<Header> headers) {
    send(
        new ProducerRecord<>(
            topic,
            session.outputPartition(topic, partition),
            table.getBytes(UTF_8),
            value,
            headers));
  }

  /** Asks for a turn after this long, in place of any that was asked for earlier. */
  public void wakeAfter(Duration delay) {
    wakeUp = delay;
  }

  /** Reads a part that was stored as JSON, from the state that the follower was given. */
  public <T> Optional<T> read(Map<String, byte[]> state, String part, Class<T> type) {
    return Optional.ofNullable(state.get(part))
        .map(
            value ->
                Json.read(
                    value,
                    type,
                    "The cursor of %s in %s"
                        .formatted(table, session.options().topics().cursors())));
  }

  /** Sets a part of the table's state. The name holds no space. Null removes it. */
  public void store(String part, byte @Nullable [] value) {
    if (value != null && value.length > session.largestState()) {
      throw new ActionRequiredException(
          "Its cursor has %d bytes, more than the topic %s accepts. Raise that topic's max.message.bytes."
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

  /**
   * Flushes, and waits for the commit. Returning shows that no other instance had taken the table
   * by then, provided that something was written.
   *
   * @throws CancellationException if the shard is no longer this instance's
   */
  public void commit() {
    CompletableFuture<Void> committed = output.committed();
    flush();
    try {
      committed.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new CancellationException("The shard has ended");
    }
  }

  /** Notes the offset of the last record of the item that comes next. */
  void handling(long lastOffset) {
    offset = lastOffset;
  }

  Optional<Duration> takeWakeUp() {
    Optional<Duration> asked = Optional.ofNullable(wakeUp);
    wakeUp = null;
    return asked;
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
