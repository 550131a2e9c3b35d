package io.snapfeed.rows.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowLog;
import io.snapfeed.testing.rows.RowTable;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each kind of commit publishes. */
class RowChangesIT {
  private static final String ORDERS = "lake.db.orders";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void updatesDeletesAndARollbackAreWhatChanged() {
    RowTable orders = RowTable.create(lake, "db.orders", 3);
    orders.append(orders.row(1L, "eu"), orders.row(2L, "eu"), orders.row(3L, "us"));
    orders.rewrite(row -> row.get(0).equals(2L) ? row.copy("note", "gift") : row);
    orders.deleteByPosition(row -> row.get(0).equals(3L));
    orders.rollBack();
    orders.deleteByEquality(List.of("id"), List.of(orders.row(1L)), List.of(orders.row(1L, "us")));
    orders.compact(rows -> rows);

    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=*", "rows.start=earliest")) {
      RowLog log = feed.catchUpRows(ORDERS).rows(ORDERS);

      assertThat(log.changes())
          .map(Object::toString)
          .containsExactly(
              "c [1,\"eu\",null]",
              "c [2,\"eu\",null]",
              "c [3,\"us\",null]",
              "u [2,\"eu\",null] [2,\"eu\",\"gift\"]",
              "d [3,\"us\",null]",
              "tombstone {\"id\":3}",
              "c [3,\"us\",null]",
              "u [1,\"eu\",null] [1,\"us\",null]");
      assertThat(log.numbered())
          .map(change -> change.value().at("/source/change").asText())
          .containsExactly(
              "append", "append", "append", "overwrite", "delete", "rollback", "overwrite");
      assertThat(log.commits())
          .map(RowCommit::position)
          .containsExactly(0L, 3L, 4L, 5L, 6L, 7L, 7L);
      assertThat(log.commits())
          .map(RowCommit::sequence)
          .isEqualTo(
              feed.records(ORDERS).stream()
                  .filter(record -> record.part().endOfCommit())
                  .map(FeedRecord::sequence)
                  .toList());
      assertThat(log.commits())
          .filteredOn(commit -> commit.schema() != null)
          .containsExactly(log.commits().get(0));
      assertThat(log.lastCommit().metadataLocation())
          .isEqualTo(Lake.metadataLocation(orders.table()));
    }
  }
}
