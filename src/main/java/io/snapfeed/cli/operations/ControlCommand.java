package io.snapfeed.cli.operations;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ControlRequest.Action;
import io.snapfeed.event.TableStatus;
import io.snapfeed.service.KnownTables;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Asks whichever instance owns a table to do something. Kafka keeps the request until one does. */
public abstract class ControlCommand implements Runnable {
  @Parameters(
      paramLabel = "TABLE",
      arity = "1..*",
      description =
          "A table's name or location, or a glob. A glob selects only the tables that exist now.")
  private List<String> tables = new ArrayList<>();

  @Mixin private KafkaOptions options;

  private final Action action;
  private final String asked;

  private ControlCommand(Action action, String asked) {
    this.action = action;
    this.asked = asked;
  }

  @Command(
      name = "pause",
      header = "Stop polling tables until they are resumed.",
      description =
          "A pause stays in effect after a restart or a fail-over. No change is lost, unless"
              + " Iceberg expires the table's history during the pause.")
  public static final class Pause extends ControlCommand {
    public Pause() {
      super(Action.PAUSE, "Asked to pause ");
    }
  }

  @Command(name = "resume", header = "Continue polling paused tables from where they stopped.")
  public static final class Resume extends ControlCommand {
    public Resume() {
      super(Action.RESUME, "Asked to resume ");
    }
  }

  @Command(
      name = "baseline",
      header = "Ask the feed to publish a baseline, the full list of a table's files.",
      description =
          "The feed publishes one `table.baseline` event for each followed branch. A new consumer"
              + " or a replay can start from that event.")
  public static final class Baseline extends ControlCommand {
    public Baseline() {
      super(Action.BASELINE, "Asked for a baseline of ");
    }
  }

  @Command(
      name = "restate",
      header = "Ask the feed to publish all rows of a table again.",
      description =
          "For each table, the feed publishes a truncation and then all rows of the newest commit."
              + " Use this command to continue after a table's row changes have stopped.")
  public static final class Restate extends ControlCommand {
    public Restate() {
      super(Action.RESTATE, "Asked to restate ");
    }
  }

  @Override
  public final void run() {
    Settings settings = options.settings().load();
    KafkaSettings.requireBroker(settings);
    KnownTables known = KnownTables.read(KafkaSettings.access(settings));
    List<TableStatus> selected = action == Action.RESTATE ? withRows(known) : known.select(tables);
    known.send(action, selected);
    long nowMs = System.currentTimeMillis();
    for (TableStatus status : selected) {
      StatusLine line =
          StatusLine.of(
              status, known.rows().get(status.table()), FeedSettings.staleAfter(settings), nowMs);
      Terminal.line(
          asked + status.table() + obstacle(line).map(why -> " (" + why + ")").orElse(""));
    }
    Terminal.flush();
  }

  private List<TableStatus> withRows(KnownTables known) {
    List<TableStatus> selected =
        known.select(tables).stream()
            .filter(status -> known.rows().containsKey(status.table()))
            .toList();
    if (selected.isEmpty()) {
      throw new ActionRequiredException(
          "No row changes are published for "
              + String.join(" or ", tables)
              + ", so there is nothing to restate. Check rows.tables.");
    }
    return selected;
  }

  /** Why the request will have no effect for now. */
  private Optional<String> obstacle(StatusLine line) {
    TableStatus.State state = line.status().state();
    if (action == Action.RESTATE ? line.rows().stale() : line.stale()) {
      return Optional.of("no instance reports on it, so the request waits until an instance does");
    } else if (state == TableStatus.State.UNWATCHED && action != Action.RESTATE) {
      return Optional.of("the feed's settings no longer include it");
    } else if (action == Action.BASELINE
        && state != TableStatus.State.OK
        && state != TableStatus.State.CATCHING_UP) {
      return Optional.of("it is " + state + ", so the request waits");
    }
    return Optional.empty();
  }
}
