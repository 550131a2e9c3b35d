package io.snapfeed.service;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The tables that a feed has reported on, as the status topics have them now.
 *
 * @param rows the statuses of those whose row changes are published
 */
public record KnownTables(
    KafkaAccess kafka, SortedMap<String, TableStatus> statuses, Map<String, StageStatus> rows) {

  /** Fails if there are none, since that usually means the wrong cluster or prefix. */
  public static KnownTables read(KafkaAccess kafka) {
    return read(kafka, Map.of());
  }

  /** The same, with the tables of these reports. */
  public static KnownTables read(KafkaAccess kafka, Map<String, List<StageReport>> reports) {
    SortedMap<String, TableStatus> statuses = StatusTopic.read(kafka);
    Map<String, StageStatus> rows =
        unlessDenied(() -> new RowTopics(kafka.topics()).stage().readStatuses(kafka));
    rows.forEach((table, status) -> statuses.putIfAbsent(table, droppedLongAgo(status)));
    reports.forEach(
        (table, stages) -> statuses.putIfAbsent(table, droppedLongAgo(stages.get(0).status())));
    if (statuses.isEmpty()) {
      throw new ActionRequiredException(
          String.format(
              "No feed has reported a table to %s on Kafka at %s. Check --kafka and topic.prefix,"
                  + " and that `snapfeed run` has found a table.",
              kafka.topics().status(), kafka.bootstrapServers()));
    }
    return new KnownTables(kafka, statuses, rows);
  }

  /** The tables that any argument names or matches, by name. Each argument must select one. */
  public List<TableStatus> select(List<String> arguments) {
    SortedMap<String, TableStatus> selected = new TreeMap<>();
    arguments.forEach(
        argument -> select(argument).forEach(status -> selected.put(status.table(), status)));
    return List.copyOf(selected.values());
  }

  public List<TableStatus> all() {
    return List.copyOf(statuses.values());
  }

  /** Asks the owners of these tables, and returns once Kafka has every request. */
  public void send(ControlRequest.Action action, List<TableStatus> selected) {
    send(selected.stream().map(status -> new ControlRequest(action, status.table())).toList());
  }

  void send(List<ControlRequest> requests) {
    try (ControlSender sender = new ControlSender(kafka)) {
      List<CompletableFuture<Void>> sent = new ArrayList<>();
      for (ControlRequest request : requests) {
        sent.add(sender.send(request));
        // If Kafka refuses one it refuses all, and each attempt may take its whole timeout.
        Threads.join(sent.get(0));
      }
      sent.forEach(Threads::join);
    }
  }

  /** Reads the health topic now. */
  public Map<String, TableHealth> readHealth() {
    return unlessDenied(() -> StatusTopic.read(kafka, kafka.topics().health(), TableHealth.class));
  }

  /** Rights that were granted for the feed's own status alone still do for that. */
  static <T> Map<String, T> unlessDenied(Supplier<Map<String, T>> read) {
    try {
      return read.get();
    } catch (ActionRequiredException e) {
      if (!KafkaAccess.isDenial(e)) {
        throw e;
      }
      return Map.of();
    }
  }

  /** The feed withdraws a dropped table's status, while a stage may still wait for an operator. */
  private static TableStatus droppedLongAgo(StageStatus rows) {
    return new TableStatus(
        rows.table(),
        TableStatus.State.ABSENT,
        rows.sequence(),
        null,
        null,
        null,
        rows.owner(),
        rows.shard(),
        null,
        null,
        null,
        rows.reportedAtMs());
  }

  private List<TableStatus> select(String argument) {
    String name = TableArgument.name(argument);
    // A name may itself hold a star, and then means that table alone.
    TableStatus exact = statuses.get(name);
    if (exact != null) {
      return List.of(exact);
    }
    Glob glob = new Glob(name);
    List<TableStatus> matches =
        all().stream().filter(status -> glob.matches(status.table())).toList();
    if (matches.isEmpty()) {
      throw new ActionRequiredException(
          "The feed has no table "
              + (glob.isExact() ? "" : "that matches ")
              + name
              + ". "
              + nearest(name)
                  .map(near -> "Did you mean " + near + "?")
                  .orElse("`snapfeed status` lists its tables."));
    }
    return matches;
  }

  /** People leave out the catalog at least as often as they mistype. */
  private Optional<String> nearest(String name) {
    return statuses.keySet().stream()
        .filter(table -> table.endsWith("." + name) || table.endsWith("/" + name))
        .findFirst()
        .or(() -> Spelling.nearest(name, statuses.keySet(), Math.max(2, name.length() / 3)));
  }
}
