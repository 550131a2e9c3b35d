package io.snapfeed.demo;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** What happens to the demo's tables. A round can begin wherever an interrupted one stopped. */
record DemoStory(DemoOrders orders, DemoClicks clicks) {
  private static final String BRANCH = "backfill";
  private static final int TAGS_KEPT = 3;

  /** About three rounds, so that expiry takes no file whose rows are still to be published. */
  private static final int SNAPSHOTS_KEPT = 40;

  /** What a newcomer should see comes first: updates, deletes, a mistake and its rollback. */
  List<Runnable> round() {
    return List.of(
        () -> orders.load("eu"),
        () -> orders.ship("eu"),
        () -> orders.load("us"),
        () -> orders.discount("us"),
        () -> orders.erase("eu"),
        clicks::stream,
        () -> orders.deleteAll("us"),
        () ->
            table()
                .manageSnapshots()
                .rollbackTo(requireNonNull(table().currentSnapshot().parentId()))
                .commit(),
        () -> orders.compact("us"),
        // PyIceberg cannot read the table while it has the equality delete.
        () -> orders.compact("eu"),
        this::tag,
        () -> {
          orders.addCoupons();
          clicks.startOrEndExperiment();
        },
        clicks::stream,
        () ->
            table()
                .manageSnapshots()
                .createBranch(BRANCH + "-" + table().currentSnapshot().sequenceNumber())
                .commit(),
        () -> DemoTable.commit(orders.append("latam").toBranch(branch()), "backfill-latam", "etl"),
        () -> table().manageSnapshots().fastForwardBranch("main", branch()).commit(),
        () ->
            table().refs().keySet().stream()
                .filter(name -> name.startsWith(BRANCH))
                .toList()
                .forEach(name -> table().manageSnapshots().removeBranch(name).commit()),
        clicks::stream,
        () ->
            DemoTable.commit(
                orders.append("apac").stageOnly().set("wap.id", UUID.randomUUID().toString()),
                "audited-load",
                "etl"),
        () -> orders.ship("us"),
        () -> table().manageSnapshots().cherrypick(lastStaged().snapshotId()).commit(),
        clicks::compact,
        () -> orders.restate("apac"),
        orders::archive,
        () -> Stream.of(table(), clicks.table()).forEach(DemoStory::expire));
  }

  private Table table() {
    return orders.table();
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

  /** Keeps what the last minute made, so that a feed which is just starting still finds it all. */
  private static void expire(Table table) {
    table
        .expireSnapshots()
        .expireOlderThan(System.currentTimeMillis() - Duration.ofMinutes(1).toMillis())
        .retainLast(SNAPSHOTS_KEPT)
        .commit();
  }
}
