package io.snapfeed.iceberg.tag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.tag.Tags.Action;
import io.snapfeed.iceberg.tag.Tags.IfExists;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TagsTest {
  private static final TagTarget CURRENT = new TagTarget.Current();
  private static final Optional<Duration> UNSET = Optional.empty();

  private Lake lake;
  private Table table;
  private Tags tags;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table = lake.create("db.orders", 2);
    tags = new Tags("lake.db.orders", operations());
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void aTagKeepsItsSnapshotThroughExpiry() {
    long kept = commit();
    long lost = commit();
    commit();

    assertThat(tags.create("q1", new TagTarget.Id(kept), UNSET, IfExists.FAIL).action())
        .isEqualTo(Action.CREATED);
    table.refresh();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(Lake.liveIds(table, ref("q1").snapshotId())).hasSize(1);
    assertThatThrownBy(() -> tags.create("q2", new TagTarget.Id(lost), UNSET, IfExists.FAIL))
        .hasMessageContainingAll(
            "no snapshot " + lost, "expired", "oldest that can be tagged is " + kept);
  }

  @Test
  void movingKeepsTheRetentionUnlessOneIsGiven() {
    commit();
    tags.create("q1", CURRENT, Optional.of(Duration.ofDays(7)), IfExists.FAIL);
    long second = commit();

    assertThat(tags.move("q1", CURRENT, UNSET).action()).isEqualTo(Action.MOVED);
    assertThat(ref("q1"))
        .isEqualTo(
            SnapshotRef.tagBuilder(second).maxRefAgeMs(Duration.ofDays(7).toMillis()).build());
    tags.move("q1", CURRENT, Optional.of(Duration.ofHours(1)));
    assertThat(ref("q1").maxRefAgeMs()).isEqualTo(3_600_000);
    assertThat(tags.drop("q1").action()).isEqualTo(Action.DROPPED);
    assertThat(ref("q1")).isNull();
  }

  @Test
  void anExistingTagIsRefusedKeptOrReplacedAsAsked() {
    long first = commit();
    tags.create("q1", CURRENT, Optional.of(Duration.ofDays(7)), IfExists.FAIL);
    long second = commit();

    assertThatThrownBy(() -> tags.create("q1", CURRENT, UNSET, IfExists.FAIL))
        .hasMessageContaining("it exists, at snapshot " + first);
    assertThat(tags.create("q1", CURRENT, UNSET, IfExists.KEEP).action())
        .isEqualTo(Action.UNCHANGED);
    assertThat(ref("q1").snapshotId()).isEqualTo(first);
    tags.create("q1", CURRENT, UNSET, IfExists.REPLACE);
    assertThat(ref("q1")).isEqualTo(SnapshotRef.tagBuilder(second).build());
  }

  @Test
  void aTimeFindsWhatWasCurrentThen() {
    long first = commit();
    long second = commit();
    Instant secondAt = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
    await().until(() -> Instant.now().isAfter(secondAt.plusMillis(1)));
    table.manageSnapshots().rollbackTo(first).commit();

    assertThat(tags.create("then", new TagTarget.Time(secondAt), UNSET, IfExists.FAIL).snapshotId())
        .isEqualTo(second);
    assertThat(
            tags.create("now", new TagTarget.Time(Instant.now()), UNSET, IfExists.FAIL)
                .snapshotId())
        .isEqualTo(first);
    assertThatThrownBy(
            () -> tags.create("early", new TagTarget.Time(Instant.EPOCH), UNSET, IfExists.FAIL))
        .hasMessageContaining("no snapshot that was current");
  }

  @Test
  void aTimeWhoseSnapshotWasExpiredOutOfTheMiddleOfTheLogIsRefused() throws IOException {
    commit();
    commit();
    Instant secondAt = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
    await().until(() -> Instant.now().isAfter(secondAt.plusMillis(1)));
    commit();
    JsonNode metadata = Json.MAPPER.readTree(TableMetadataParser.toJson(operations().current()));
    List.of("snapshots", "snapshot-log")
        .forEach(list -> ((ArrayNode) metadata.get(list)).remove(1));

    assertThatThrownBy(
            () -> new TagTarget.Time(secondAt).in(TableMetadataParser.fromJson(metadata)))
        .hasMessageContaining("may have expired");
  }

  @Test
  void namesAreCaseSensitiveAndNeverEmptyMainOrABranchs() {
    commit();
    table.manageSnapshots().createBranch("audit").commit();
    tags.create("Audit", CURRENT, UNSET, IfExists.FAIL);

    for (String name : List.of("", " ", "main", "MAIN")) {
      assertThatThrownBy(() -> tags.create(name, CURRENT, UNSET, IfExists.REPLACE))
          .isInstanceOf(UsageException.class);
    }
    assertThatThrownBy(() -> tags.create("audit", CURRENT, UNSET, IfExists.REPLACE))
        .hasMessageContaining("name of a branch");
    assertThatThrownBy(() -> tags.drop("audit")).hasMessageContaining("name of a branch");
    assertThatThrownBy(() -> tags.move("AUDIT", CURRENT, UNSET))
        .hasMessageContainingAll("no such tag", "case-sensitive");
  }

  @Test
  void anEmptyTableCannotBeTagged() {
    assertThatThrownBy(() -> tags.create("q1", CURRENT, UNSET, IfExists.FAIL))
        .hasMessageContaining("the table is empty");
    assertThatThrownBy(
            () -> tags.create("q1", new TagTarget.Time(Instant.now()), UNSET, IfExists.FAIL))
        .hasMessageContaining("the table is empty");
  }

  @Test
  void aConflictIsRetriedAndOneThatNeverEndsIsReported() {
    commit();

    assertThat(racedBy(2).create("won", CURRENT, UNSET, IfExists.FAIL).snapshotId())
        .isEqualTo(table.currentSnapshot().snapshotId());
    assertThatThrownBy(() -> racedBy(99).create("lost", CURRENT, UNSET, IfExists.FAIL))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("other writers committed first");
    assertThat(ref("lost")).isNull();
  }

  /** Tags before so many of whose commits another writer makes a real one. */
  private Tags racedBy(int commits) {
    TableOperations real = operations();
    AtomicInteger left = new AtomicInteger(commits);
    Object raced =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TableOperations.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("commit") && left.getAndDecrement() > 0) {
                commit();
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
    return new Tags("lake.db.orders", (TableOperations) raced);
  }

  private TableOperations operations() {
    return ((BaseTable) lake.catalog().loadTable(TableIdentifier.parse("db.orders"))).operations();
  }

  private long commit() {
    Lake.append(table, "eu");
    return table.currentSnapshot().snapshotId();
  }

  private SnapshotRef ref(String name) {
    table.refresh();
    return table.refs().get(name);
  }
}
