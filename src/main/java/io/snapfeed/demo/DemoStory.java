package io.snapfeed.demo;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** What happens to the demo's tables. A round can begin wherever an interrupted one stopped. */
record DemoStory(DemoTable orders, DemoTable clicks, Random random) {
  private static final String BRANCH = "backfill";
  private static final String COLUMN = "coupon";
  private static final int SNAPSHOTS_KEPT = 15;
  private static final int TAGS_KEPT = 3;

  List<Runnable> round() {
    return List.of(
        () -> load("eu", "us"),
        this::stream,
        () -> load("eu", "apac"),
        () ->
            orders
                .deleteOneRow("eu")
                .ifPresent(
                    deletes ->
                        DemoTable.commit(
                            table().newRowDelta().addDeletes(deletes),
                            "erase-customer",
                            "privacy")),
        () -> compact(orders, "eu"),
        this::tag,
        this::changeSchema,
        () ->
            DemoTable.commit(
                table().newDelete().deleteFromRowFilter(Expressions.equal("region", "us")),
                "cleanup",
                "analyst"),
        () ->
            table()
                .manageSnapshots()
                .rollbackTo(requireNonNull(table().currentSnapshot().parentId()))
                .commit(),
        this::stream,
        () -> load("us"),
        () ->
            table()
                .manageSnapshots()
                .createBranch(BRANCH + "-" + table().currentSnapshot().sequenceNumber())
                .commit(),
        () -> DemoTable.commit(append(orders, "latam").toBranch(branch()), "backfill-latam", "etl"),
        () -> table().manageSnapshots().fastForwardBranch("main", branch()).commit(),
        () ->
            table().refs().keySet().stream()
                .filter(name -> name.startsWith(BRANCH))
                .toList()
                .forEach(name -> table().manageSnapshots().removeBranch(name).commit()),
        this::stream,
        () ->
            DemoTable.commit(
                append(orders, "apac").stageOnly().set("wap.id", UUID.randomUUID().toString()),
                "audited-load",
                "etl"),
        () -> load("eu"),
        () -> table().manageSnapshots().cherrypick(lastStaged().snapshotId()).commit(),
        () -> compact(clicks, "web"),
        () ->
            DemoTable.commit(
                table().newReplacePartitions().addFile(orders.newRows("apac")),
                "restate-apac",
                "etl"),
        () -> Stream.of(orders, clicks).forEach(DemoStory::expire));
  }

  private Table table() {
    return orders.table();
  }

  private void load(String... regions) {
    DemoTable.commit(append(orders, regions), "load-orders", "etl");
  }

  private void stream() {
    DemoTable.commit(
        random.nextBoolean() ? append(clicks, "web") : append(clicks, "web", "app"),
        "clickstream",
        "streaming");
  }

  private void tag() {
    Snapshot current = table().currentSnapshot();
    var change =
        table()
            .manageSnapshots()
            .createTag("close-" + current.sequenceNumber(), current.snapshotId())
            .setMaxRefAgeMs("close-" + current.sequenceNumber(), Duration.ofDays(90).toMillis());
    table().refs().entrySet().stream()
        .filter(ref -> ref.getKey().startsWith("close-"))
        .sorted(
            Comparator.comparingLong(
                ref -> -table().snapshot(ref.getValue().snapshotId()).sequenceNumber()))
        .skip(TAGS_KEPT - 1)
        .forEach(old -> change.removeTag(old.getKey()));
    change.commit();
  }

  private void changeSchema() {
    if (table().schema().findField(COLUMN) == null) {
      table()
          .updateSchema()
          .addColumn(COLUMN, Types.StringType.get(), "The code entered at checkout")
          .commit();
    } else {
      table().updateSchema().deleteColumn(COLUMN).commit();
    }
  }

  private String branch() {
    return BRANCH + "-" + table().currentSnapshot().sequenceNumber();
  }

  private Snapshot lastStaged() {
    List<Snapshot> staged = new ArrayList<>();
    table().snapshots().forEach(staged::add);
    return staged.stream()
        .filter(snapshot -> snapshot.summary().containsKey("wap.id"))
        .max(Comparator.comparingLong(Snapshot::sequenceNumber))
        .orElseThrow();
  }

  private static AppendFiles append(DemoTable table, String... partitions) {
    AppendFiles append = table.table().newAppend();
    Stream.of(partitions).map(table::newRows).forEach(append::appendFile);
    return append;
  }

  private static void compact(DemoTable table, String partition) {
    table
        .compact(partition)
        .ifPresent(rewrite -> DemoTable.commit(rewrite, "compact", "maintenance"));
  }

  /** Keeps what the last minute made, so that a feed which is just starting still finds it all. */
  private static void expire(DemoTable table) {
    table
        .table()
        .expireSnapshots()
        .expireOlderThan(System.currentTimeMillis() - Duration.ofMinutes(1).toMillis())
        .retainLast(SNAPSHOTS_KEPT)
        .commit();
  }
}
