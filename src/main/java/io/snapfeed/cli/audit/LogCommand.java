package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.TimeOptions;
import io.snapfeed.cli.output.EventLines;
import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Reason;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.replay.Committer;
import io.snapfeed.replay.Listing;
import io.snapfeed.replay.LogEntry;
import io.snapfeed.replay.source.LoggedEvent;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.TableArgument;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "log",
    header = "Show a table's history, newest first.",
    description =
        "Lists every commit, move of a branch or tag, schema change, expiry and gap, and reads only"
            + " the feed's log. The engine, job and user come from the snapshot's summary. A"
            + " baseline that shows no change is left out.",
    footer = {
      "snapfeed log lake.db.orders -n 20",
      "snapfeed log lake.db.orders --since 2026-03-31 --until 2026-04-02 --csv"
    })
public final class LogCommand implements Runnable {
  private static final String INDENT = " ".repeat(8);

  @Parameters(paramLabel = "TABLE", description = ReplayCommand.TABLE)
  private String table = "";

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      order = 1,
      description = "Show at most this many events.")
  private int limit = Integer.MAX_VALUE;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      order = 2,
      description =
          "Show events from this time on, by the writer's clock. Write a time as "
              + TimeOptions.FORMS
              + ".")
  private @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      order = 3,
      description = "Show events up to and including this time.")
  private @Nullable String until;

  @Option(
      names = "--ref",
      paramLabel = "NAME",
      order = 4,
      description = "Show only the moves of this branch or tag, and gaps.")
  private @Nullable String ref;

  @Mixin private TimeOptions times;
  @Mixin private OutputOptions output;
  @Mixin private HistoryOptions options;

  @Override
  public void run() {
    output.check();
    if (limit < 1) {
      throw new UsageException("Cannot use --limit " + limit + ": expected a number of 1 or more.");
    }
    long sinceMs = bound("--since", since, Long.MIN_VALUE);
    long untilMs = bound("--until", until, Long.MAX_VALUE);
    try (LogSources sources = options.open()) {
      Listing<LogEntry> listing =
          options
              .history(sources, table)
              .log(
                  sinceMs,
                  event -> isSelected(event) && event.envelope().changedAtMs() <= untilMs,
                  limit);
      List<LogEntry> entries = listing.rows();
      if (output.isForPeople()) {
        String name = TableArgument.name(table);
        entries.forEach(entry -> print(entry, name));
        Terminal.flush();
      } else {
        output.print(entries, fields());
      }
      if (entries.isEmpty()) {
        Terminal.note("No event matches.");
      }
      sources.notes(listing.notes()).forEach(note -> Terminal.note("Note: " + note));
    }
  }

  private long bound(String flag, @Nullable String text, long otherwise) {
    if (text == null) {
      return otherwise;
    }
    Instant instant = times.instant(flag, text);
    Terminal.note(flag + " is " + instant);
    return instant.toEpochMilli();
  }

  private boolean isSelected(LoggedEvent event) {
    Envelope envelope = event.envelope();
    boolean repeats =
        envelope.type() == EventType.TABLE_BASELINE
            && !envelope.dataChanged()
            && envelope.reason() != Reason.START
            && envelope.reason() != Reason.GAP;
    return !repeats
        && (ref == null
            || ref.equals(envelope.refName())
            || envelope.type() == EventType.HISTORY_GAP);
  }

  private static void print(LogEntry entry, String table) {
    Event event = entry.event().event();
    Terminal.line(
        "%-7s %s  %-18s %s%s%s"
            .formatted(
                "#" + entry.event().lastSequence(),
                Field.time(event.envelope().changedAtMs()),
                event.envelope().type(),
                EventLines.summary(event),
                entry.fate() == null ? "" : "  [" + entry.fate() + "]",
                entry.event().table().equals(table) ? "" : "  [as " + entry.event().table() + "]")
            .stripTrailing());
    Committer writer = Committer.of(event);
    SnapshotInfo snapshot = event.details().snapshot();
    Map<String, String> summary =
        snapshot == null || event.envelope().type() != EventType.SNAPSHOT_COMMITTED
            ? Map.of()
            : snapshot.summary();
    boolean moved =
        event.envelope().type() == EventType.REF_UPDATED
            && !Objects.equals(event.envelope().baseSnapshotId(), event.envelope().snapshotId());
    String facts =
        Stream.of(
                fact("from", moved ? event.envelope().baseSnapshotId() : null),
                fact("user", writer.user()),
                fact("engine", writer.engine()),
                fact("job", writer.job()),
                fact("wap.id", summary.get("wap.id")),
                fact("picked from", summary.get("source-snapshot-id")))
            .flatMap(Optional::stream)
            .collect(Collectors.joining(", "));
    if (!facts.isEmpty()) {
      Terminal.line(INDENT + facts);
    }
  }

  private static Optional<String> fact(String name, @Nullable Object value) {
    return Optional.ofNullable(value).map(present -> name + " " + present);
  }

  private List<Field<LogEntry>> fields() {
    List<Field<LogEntry>> fields =
        new ArrayList<>(AuditFields.within("", AuditFields.EVENT, LogEntry::event));
    fields.add(Field.shown("fate", LogEntry::fate));
    fields.add(Field.shown("description", entry -> EventLines.summary(entry.event().event())));
    fields.addAll(
        AuditFields.within(
            "added_", AuditFields.TOTALS, entry -> entry.event().event().tally().counts().added()));
    fields.addAll(
        AuditFields.within(
            "removed_",
            AuditFields.TOTALS,
            entry -> entry.event().event().tally().counts().removed()));
    fields.add(Field.shown("table", entry -> entry.event().table()));
    fields.addAll(AuditFields.uncounted(output, entry -> entry.event().event().tally().counts()));
    if (output.isJson()) {
      fields.add(
          Field.shown(
              "summary",
              entry ->
                  Optional.ofNullable(entry.event().details().snapshot())
                      .map(SnapshotInfo::summary)
                      .orElse(null)));
    }
    return fields;
  }
}
