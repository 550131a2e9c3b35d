package io.snapfeed.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.Overflow;
import io.snapfeed.codec.RealLog;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Totals;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The client on what the real service wrote, in all three formats and with the registry gone. */
class RealFeedIT {
  private static final List<String> RICH_TABLES =
      List.of("lake.db.json", "lake.db.single_object", "lake.db.confluent");

  private final RealLog log = RealLog.get();

  @Test
  void liveFilesAreIcebergsAtEveryCommit() {
    Map<String, List<String>> seen = new HashMap<>();

    readAll(
        commit -> {
          List<String> ids =
              commit.liveFiles().orElseThrow().stream()
                  .map(file -> file.id().toString())
                  .sorted()
                  .toList();
          if (commit.events().get(0).envelope().type() == EventType.TABLE_DROPPED) {
            assertThat(ids).isEmpty();
          } else {
            seen.put(commit.metadataLocation(), ids);
          }
          commit.snapshots().stream()
              .filter(
                  snapshot ->
                      snapshot.event().envelope().followed() && snapshot.totals().isPresent())
              .forEach(
                  snapshot ->
                      assertThat(
                              snapshot.liveFiles().orElseThrow().stream()
                                  .map(Totals::of)
                                  .reduce(Totals.ZERO, Totals::plus))
                          .isEqualTo(snapshot.totals().get()));
        });

    Map<String, List<String>> expected = new HashMap<>(log.mainFiles());
    expected.keySet().removeIf(location -> !Files.exists(Path.of(location)));
    assertThat(expected).hasSize(log.mainFiles().size() - 1);
    assertThat(seen).containsAllEntriesOf(expected);
  }

  @Test
  void aSnapshotViewTellsDataFromDeletesAndCompactionFromChange() {
    Map<String, List<String>> seen = new HashMap<>();

    readAll(
        commit ->
            commit.snapshots().stream()
                .filter(SnapshotView::movesMain)
                .forEach(
                    snapshot -> {
                      assertThat(snapshot.counts().added().dataFiles())
                          .isEqualTo(snapshot.addedDataFiles().size());
                      seen.computeIfAbsent(commit.table(), table -> new ArrayList<>())
                          .add(
                              "%s %s %s: data +%d -%d, deletes +%d -%d, %s"
                                  .formatted(
                                      snapshot.event().envelope().change(),
                                      snapshot.summary().get("total-data-files"),
                                      commit.dataChanged(),
                                      snapshot.addedDataFiles().size(),
                                      snapshot.removedDataFiles().size(),
                                      snapshot.addedDeleteFiles().size(),
                                      snapshot.removedDeleteFiles().size(),
                                      snapshot.changedPartitions().stream()
                                          .map(partition -> partition.get("region"))
                                          .sorted()
                                          .toList()));
                    }));

    assertThat(RICH_TABLES)
        .allSatisfy(
            table ->
                assertThat(seen.get(table))
                    .containsExactly(
                        "append 6 true: data +6 -0, deletes +0 -0, [asia, eu, größe, us]",
                        "delete 6 true: data +0 -0, deletes +2 -0, [eu, us]",
                        "compaction 6 false: data +1 -1, deletes +0 -0, [asia]",
                        "overwrite 5 true: data +0 -1, deletes +0 -0, [eu, us]",
                        "rollback 6 true: data +2 -1, deletes +0 -2, [asia, eu, us]"));
  }

  @Test
  void oversizedMetadataArrivesWhole() {
    List<String> tables = new ArrayList<>();

    readAll(
        commit ->
            commit.events().stream()
                .map(event -> event.details().metadata())
                .filter(Objects::nonNull)
                .filter(
                    metadata ->
                        metadata.properties().getOrDefault("comment", "").length()
                            == Overflow.INLINE_LIMIT)
                .forEach(metadata -> tables.add(commit.table())));

    assertThat(tables).containsExactlyInAnyOrderElementsOf(RICH_TABLES);
  }

  /** Returns once every table's last record was delivered in a commit. */
  private void readAll(Consumer<Commit> handler) {
    Map<String, Long> last =
        log.stored().stream()
            .collect(Collectors.groupingBy(record -> record.key(), Collectors.counting()));
    Map<String, String> properties =
        Map.of("bootstrap.servers", TestKafka.address(), "group.id", UUID.randomUUID().toString());
    try (FeedConsumer consumer =
        FeedConsumer.builder(properties)
            .topic(log.kafka().topics().events())
            .trackLiveFiles()
            .joining(handler.andThen(commit -> last.remove(commit.table(), commit.sequence())))) {
      FeedConsumerIT.pollUntil(consumer, last::isEmpty);
    }
  }
}
