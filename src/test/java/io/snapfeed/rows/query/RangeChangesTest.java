package io.snapfeed.rows.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Ref;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.testing.rows.TableChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Points, rules for columns and copied tables, as {@code snapfeed changes} has them. */
class RangeChangesTest {
  private static final String ORDERS = "lake.db.orders";
  private static final String SECRET = "rows.columns.mask-secret=sixteen characters";

  /** By {@code printf eu | openssl dgst -sha256 -hmac 'sixteen characters'}. */
  private static final String MASK_OF_EU =
      "2101606fc71faf6ff3a96211d4959062c190ac579433a9c3fcbaa90e66ea62b1";

  @TempDir Path folder;
  private Lake lake;
  private RowTable orders;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
    orders = RowTable.create(lake, "db.orders", 2);
    orders.append(orders.row(1L, "eu", "first"));
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void theLastCommitMayBeARollbackOrATransaction() {
    assertThat(changes().last()).containsExactly("c [1,\"eu\",\"first\"]");

    Transaction transaction = orders.table().newTransaction();
    transaction.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    new RowTable(transaction.table()).append(orders.row(1L, "eu", "first"), orders.row(2L));
    transaction.commitTransaction();
    orders.table().updateProperties().set("owner", "sales").commit();
    assertThat(changes().last()).containsExactly("c [2,null,null]");

    orders.append(orders.row(3L)).rollBack();
    assertThat(changes().last()).containsExactly("d [3,null,null]");
  }

  @Test
  void pointsAreSnapshotsRefsOrTimesInEitherOrder() {
    Snapshot first = orders.table().currentSnapshot();
    orders.table().manageSnapshots().createTag("v1", first.snapshotId()).commit();
    await().until(() -> System.currentTimeMillis() > first.timestampMillis());
    orders.rewrite(row -> row.copy("note", "second"));
    Point then =
        new Point.Time(Ref.MAIN, Instant.ofEpochMilli(first.timestampMillis()), TimeSource.WRITER);

    for (Point from :
        List.of(new Point.Snapshot(first.snapshotId()), new Point.Latest("v1"), then)) {
      assertThat(changes().between(from, null))
          .map(Object::toString)
          .containsExactly("u [1,\"eu\",\"first\"] [1,\"eu\",\"second\"]");
    }
    assertThat(changes().between(new Point.Latest(Ref.MAIN), then))
        .map(Object::toString)
        .containsExactly("u [1,\"eu\",\"second\"] [1,\"eu\",\"first\"]");
    assertThatThrownBy(() -> changes().between(new Point.Latest("v2"), null))
        .hasMessageContaining("Did you mean v1?");
    assertThatThrownBy(() -> changes().between(new Point.Sequence(Ref.MAIN, 2), null))
        .isInstanceOf(UsageException.class);
  }

  @Test
  void whatHasExpiredIsRefused() {
    long first = orders.table().currentSnapshot().snapshotId();
    orders.rewrite(row -> row.copy("note", "second")).expire();

    assertThatThrownBy(() -> changes().last())
        .hasMessageContaining("does not exist. If its snapshot has expired");
    assertThatThrownBy(() -> changes().between(new Point.Snapshot(first), null))
        .hasMessageContaining("no snapshot " + first);
    assertThatThrownBy(() -> changes().rows())
        .hasMessageContaining("does not say which snapshot main was on");
  }

  @Test
  void aChangeToAnExcludedColumnAloneIsNoChange() {
    orders.rewrite(row -> row.copy("note", "second"));

    assertThat(changes("rows.columns.exclude=lake.db.*:NOTE").last()).isEmpty();
    assertThat(changes("rows.columns.exclude=lake.other.*:note").last()).hasSize(1);
  }

  @Test
  void aColumnStaysMaskedAndExcludedUnderANewName() {
    orders
        .table()
        .updateSchema()
        .renameColumn("region", "area")
        .renameColumn("note", "remark")
        .commit();
    orders.append(orders.row(2L));

    assertThat(
            changes("rows.columns.mask=region", "rows.columns.exclude=lake.db.orders:note", SECRET)
                .rows())
        .containsExactly("{\"id\":1,\"area\":\"" + MASK_OF_EU + "\"}", "{\"id\":2,\"area\":null}");
  }

  @Test
  void allInsideANestedColumnIsMasked() {
    orders
        .table()
        .updateSchema()
        .addColumn(
            "tags",
            Types.MapType.ofOptional(
                1, 2, Types.StringType.get(), Types.ListType.ofOptional(3, Types.StringType.get())))
        .commit();
    orders.append(orders.row(2L, null, null, Map.of("eu", Arrays.asList("eu", null))));

    assertThat(changes("rows.columns.mask=tags", SECRET).last())
        .containsExactly("c [2,null,null,{\"%1$s\":[\"%1$s\",null]}]".formatted(MASK_OF_EU));
    assertThat(changes("rows.columns.exclude=tags.value").last())
        .containsExactly("c [2,null,null]");
  }

  @Test
  void theKeyOfTheSettingsPairsRows() {
    orders.rewrite(row -> row.copy("id", 2L));

    assertThat(changes().last())
        .containsExactly("d [1,\"eu\",\"first\"]", "c [2,\"eu\",\"first\"]");
    assertThat(changes("rows.key=lake.db.orders:note,region; *:id").last())
        .containsExactly("u [1,\"eu\",\"first\"] [2,\"eu\",\"first\"]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rows.columns.exclude=id | The key column id is in rows.columns.exclude",
        "rows.columns.exclude=lake.db.orders:notes | Did you mean note?",
        "rows.key=*:ident | no column ident, which rows.key names",
        "rows.columns.mask=note | needs rows.columns.mask-secret",
        "rows.key=lake.db.a:id,lake.db.b:id | with a semicolon between them",
        "rows.key=lake.db.a: | expected rules such as"
      })
  void aRuleThatCannotHoldIsRefused(String setting, String message) {
    assertThatThrownBy(() -> changes(setting).last())
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aCopiedTableIsReadBelowItsOwnFolder() throws IOException {
    orders.append(orders.row(2L), orders.row(3L)).deleteByPosition(row -> row.get(0).equals(2L));
    Path copy = Files.move(Path.of(orders.table().location()), folder.resolve("a copy"));

    assertThat(TableChanges.of(Map.of(), copy.toString()).last())
        .containsExactly("d [2,null,null]");
  }

  private TableChanges changes(String... settings) {
    return TableChanges.of(lake.properties(), ORDERS, settings);
  }
}
