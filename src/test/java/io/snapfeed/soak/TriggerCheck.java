package io.snapfeed.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Holds the triggers to the events, and the webhook's calls to the triggers. */
record TriggerCheck(KafkaAccess kafka, TestReceiver receiver) {

  /** The sequences at which one table's commits end. */
  private static final class Commits {
    final Set<Long> all = new HashSet<>();
    final List<Long> changing = new ArrayList<>();
    final List<Long> drops = new ArrayList<>();
    private boolean hasChanged;

    void add(FeedRecord record) {
      Envelope event = record.envelope();
      if (event.type() == EventType.TABLE_DROPPED) {
        drops.add(record.sequence());
        hasChanged = false;
      } else if (record.part().last() && !record.part().aborted()) {
        hasChanged |= event.movesMain() && event.dataChanged();
      }
      if (record.part().endOfCommit()) {
        all.add(record.sequence());
        if (hasChanged) {
          changing.add(record.sequence());
        }
        hasChanged = false;
      }
    }
  }

  /** Call it once all events are published. It waits for the triggers and the calls. */
  void run(Writers writers) {
    Set<String> withoutGaps = new HashSet<>(Set.of(Writers.LARGE));
    writers.lasting.stream().map(RandomHistory::name).forEach(withoutGaps::add);
    Map<String, Commits> tables = readCommits();
    assertThat(tables).containsKeys(withoutGaps.toArray(String[]::new));
    tables.forEach(
        (table, commits) ->
            await()
                .atMost(Snapfeed.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> check(table, commits, withoutGaps.contains(table))));
  }

  /** After a gap or under a new name, a table may have more changes than its events show. */
  private void check(String table, Commits commits, boolean isExact) {
    List<Trigger> triggers = TestKafka.triggers(kafka, table);
    Long previous = null;
    for (Trigger trigger : triggers) {
      assertThat(trigger.previousSequence()).as("%s", trigger).isEqualTo(previous);
      assertThat(trigger.sequence())
          .as("%s", trigger)
          .isIn(commits.all)
          .isGreaterThan(previous == null ? 0 : previous);
      previous = trigger.sequence();
    }
    assertThat(triggers.stream().filter(Trigger::dropped).map(Trigger::sequence))
        .as("the drops of %s", table)
        .isEqualTo(commits.drops);
    List<Trigger> changes = triggers.stream().filter(Trigger::dataChanged).toList();
    assertThat(changes).map(Trigger::sequence).as(table).containsAll(commits.changing);
    if (isExact) {
      assertThat(changes).as(table).hasSameSizeAs(commits.changing);
    }

    List<TestReceiver.Call> calls =
        receiver.accepted().stream().filter(call -> call.trigger().table().equals(table)).toList();
    assertThat(calls.stream().map(TestReceiver.Call::trigger).distinct())
        .as("the calls for %s, without repeats", table)
        .isEqualTo(changes);
    assertThat(calls.stream().map(TestReceiver.Call::id).distinct()).hasSameSizeAs(changes);
    System.out.printf(
        "%s: %d triggers, %d with data, %d calls%n",
        table, triggers.size(), changes.size(), calls.size());
  }

  private Map<String, Commits> readCommits() {
    Map<String, Commits> tables = new TreeMap<>();
    RecordDecoder decoder = new AnyFormatDecoder();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      reader.readAll(
          record ->
              tables
                  .computeIfAbsent(record.key(), table -> new Commits())
                  .add(decoder.decode(record.value())));
    }
    return tables;
  }
}
