package io.snapfeed.client;

import static io.snapfeed.testing.log.SyntheticLog.Ends.COMMIT;
import static io.snapfeed.testing.log.SyntheticLog.Ends.NOTHING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FileLists;
import io.snapfeed.testing.log.SyntheticLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionReaderTest {
  private final SyntheticLog log = new SyntheticLog();
  private final List<String> commits = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void howeverTablesInterleaveEachCommitComesOnceAndWholeAcrossRestarts(boolean tracksFiles) {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      SyntheticLog script = new SyntheticLog();
      List<String> expected = new ArrayList<>();
      Map<String, List<String>> pending = new HashMap<>();
      Map<String, Integer> sequences = new HashMap<>();
      for (int i = 0; i < 40; i++) {
        String table = "t" + random.nextInt(4) + "-";
        SyntheticLog.Ends ends = List.of(SyntheticLog.Ends.values()).get(random.nextInt(3));
        script.append(table, ends);
        pending
            .computeIfAbsent(table, name -> new ArrayList<>())
            .add(table + sequences.merge(table, 1, Integer::sum));
        if (ends == COMMIT) {
          expected.add(pending.remove(table).toString());
        }
      }

      commits.clear();
      GroupPosition checkpoint = GroupPosition.at(0);
      while (checkpoint.through() < 40) {
        PartitionReader reader = reader(checkpoint, tracksFiles, 0);
        int from = tracksFiles ? 0 : (int) checkpoint.offset();
        int stopAt =
            Math.max(from, Math.min(40, (int) checkpoint.through() + random.nextInt(10) - 2));
        script.records().subList(from, stopAt).forEach(reader::accept);
        checkpoint =
            reader
                .checkpoint()
                .flatMap(GroupPosition::toOffset)
                .map(GroupPosition::of)
                .orElse(checkpoint);
      }

      assertThat(commits).as("seed %s", seed).isEqualTo(expected);
    }
  }

  @Test
  void metadataThatWasWrittenForAnotherOffsetOrByAnotherProgramIsIgnored() {
    String metadata = new GroupPosition(5, 9, Set.of(5L)).toOffset().orElseThrow().metadata();

    assertThat(GroupPosition.of(new OffsetAndMetadata(50, metadata)))
        .isEqualTo(GroupPosition.at(50));
    assertThat(GroupPosition.of(new OffsetAndMetadata(5, "other"))).isEqualTo(GroupPosition.at(5));
  }

  @Test
  void aCheckpointTooLargeForTheBrokerIsNotCommitted() {
    assertThat(
            new GroupPosition(
                    0, 2000, LongStream.range(0, 2000).boxed().collect(Collectors.toSet()))
                .toOffset())
        .isEmpty();
  }

  @Test
  void readingThatBeginsInsideAnEventStartsWithTheNext() {
    log.append("a", NOTHING).append("a", NOTHING).append("a", COMMIT).append("a", COMMIT);

    read(reader(GroupPosition.at(1), false, 0), 1);

    assertThat(commits).containsExactly("[a4]");
  }

  @Test
  void anUnwatchedTableHoldsNoOffsetBack() {
    log.add(
        "a",
        SyntheticLog.Ends.EVENT,
        ignored -> Envelope.builder(EventType.TABLE_UNWATCHED, null, ""),
        FileLists.EMPTY);
    PartitionReader reader = reader(GroupPosition.at(0), false, 0);

    read(reader, 0);

    assertThat(reader.checkpoint()).contains(GroupPosition.at(1));
  }

  @Test
  void aHoleIsMetAgainAfterARestart() {
    log.append("a", COMMIT).append("b", COMMIT).append("a", COMMIT).lose().append("a", COMMIT);
    GroupPosition checkpoint = GroupPosition.at(0);

    for (int run = 0; run < 3; run++) {
      PartitionReader reader = reader(checkpoint, false, 0);
      long from = checkpoint.offset();
      assertThatThrownBy(() -> read(reader, from))
          .isInstanceOf(CorruptLogException.class)
          .hasMessageStartingWith(
              "Cannot read offset 2 of events-0. Sequence 3 of a follows sequence 1.");
      checkpoint = reader.checkpoint().orElseThrow();
    }

    assertThat(commits).containsExactly("[a1]", "[b1]");
  }

  @Test
  void aGroupThatWasMovedPastAHoleGoesOnThoughItRereadsTheLog() {
    log.append("a", COMMIT).append("a", COMMIT).lose().append("a", COMMIT).append("a", COMMIT);
    PartitionReader reader = reader(GroupPosition.at(2), true, 0);

    read(reader, 0);

    assertThat(commits).containsExactly("[a4]");
    assertThat(reader.checkpoint()).contains(GroupPosition.at(3));
  }

  @Test
  void aRepeatAnEditAndAForeignRecordAreCorrupt() {
    log.append("a", COMMIT).append("a", COMMIT);
    byte[] first = log.records().get(0).value();
    byte[] edited = new String(first, UTF_8).replace("a1", "a9").getBytes(UTF_8);

    assertCorrupt("Sequence 1 of a follows sequence 1.", "a", first, first);
    assertCorrupt(
        "Sequence 2 of a does not have the hash of sequence 1.",
        "a",
        edited,
        log.records().get(1).value());
    assertCorrupt("a record of a under the key b", "b", first);
    assertCorrupt("a record of a under the key null", null, first);
    assertCorrupt("not a JSON object", "a", (byte[]) null);
  }

  @Test
  void whatTheApplicationHasStoredIsSkipped() {
    log.append("a", COMMIT).append("a", NOTHING).append("a", COMMIT).append("a", COMMIT);

    read(reader(GroupPosition.at(0), false, 3), 0);

    assertThat(commits).containsExactly("[a4]");
  }

  @Test
  void aGroupThatIsAheadOfTheApplicationIsRefused() {
    log.append("a", COMMIT).append("a", COMMIT).append("a", COMMIT);

    assertThatThrownBy(() -> read(reader(GroupPosition.at(2), false, 1), 2))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageStartingWith("Cannot resume a after sequence 1: the group's next record is 3.");
  }

  private void assertCorrupt(String message, String key, byte[]... values) {
    PartitionReader reader = reader(GroupPosition.at(0), false, 0);
    assertThatThrownBy(
            () ->
                IntStream.range(0, values.length)
                    .forEach(
                        i -> reader.accept(new ConsumerRecord<>("events", 0, i, key, values[i]))))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining(message);
  }

  private void read(PartitionReader reader, long from) {
    log.records().stream().skip(from).forEach(reader::accept);
  }

  private PartitionReader reader(GroupPosition start, boolean tracksFiles, long stored) {
    Consumer<Commit> handler =
        commit ->
            commits.add(
                commit.snapshots().stream()
                    .flatMap(snapshot -> snapshot.addedDataFiles().stream())
                    .map(file -> file.path())
                    .toList()
                    .toString());
    return new PartitionReader(
        start, table -> true, table -> stored, new CommitJoiner(handler, tracksFiles));
  }
}
