package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyTablesIT {
  private static final int TABLES = 10_000;

  private final KafkaAccess kafka = TestKafka.newFeed();
  @TempDir Path folder;

  @Test
  void tenThousandTablesAreSearchedSortedAndPagedInASmallHeap() {
    List<String> names = IntStream.range(0, TABLES).mapToObj("lake.db.t%04d"::formatted).toList();
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      log.commit(
          IntStream.range(0, TABLES)
              .mapToObj(index -> new SyntheticTable(names.get(index)).at(1 + index % 100))
              .map(table -> table.commit(1, "+a").take().get(0))
              .toList());
    }
    reportFailing("lake.db.t4242", "lake.db.unreadable");

    try (Snapfeed console = Snapfeed.start(folder, "-Xmx128m", "console", TestKafka.flags(kafka))) {
      Http http = Http.of(console);
      // Each answer goes through all tables, so asking often starves the views that are catching
      // up.
      Duration pause = Duration.ofSeconds(2);
      JsonNode counts =
          http.await("/api/tables?limit=1", pause, page -> page.get("total").asInt() == TABLES + 1)
              .get("health_counts");
      List<JsonNode> rows = new ArrayList<>();
      for (String cursor = ""; cursor != null; ) {
        JsonNode page =
            http.json("/api/tables?search=db.t&sort=last_commit&limit=1000&cursor=" + cursor);
        page.get("tables").forEach(rows::add);
        cursor = page.get("next_cursor").textValue();
      }

      assertThat(rows.stream().map(row -> row.get("table").asText()).sorted().toList())
          .isEqualTo(names);
      assertThat(rows).extracting(row -> -row.at("/last_commit/changed_at_ms").asLong()).isSorted();
      assertThat(counts).isEqualTo(Http.parse("{\"failing\": 2, \"unknown\": 9999}"));
      assertThat(http.json("/api/tables?health=failing").findValuesAsText("table"))
          .containsExactly("lake.db.t4242", "lake.db.unreadable");
      assertThat(http.json("/api/tables?search=T99*9").get("total").asInt()).isEqualTo(19);
    }
  }

  private void reportFailing(String... tables) {
    try (Admin admin = kafka.admin();
        var producer = kafka.producer(Map.of())) {
      new TopicSetup(admin, Optional.empty())
          .ensure(kafka.topics().status(), 1, TopicSetup.compacted());
      for (String table : tables) {
        TableStatus status =
            new TableStatus(
                table,
                TableStatus.State.FAILING,
                0,
                null,
                null,
                null,
                "owner",
                0,
                "Access denied.",
                1L,
                null,
                1);
        var unused =
            producer.send(new ProducerRecord<>(kafka.topics().status(), table, Json.write(status)));
      }
    }
  }
}
