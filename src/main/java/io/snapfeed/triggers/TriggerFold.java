package io.snapfeed.triggers;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Trigger;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies one event to a table's facts, and decides whether the commit that it ends is a trigger.
 *
 * <pre>
 * a data-changing event on main              data_changed
 * a metadata change of the schema            schema_changed
 * a gap                                      gap
 * records lost from the topic                gap, data_changed, reset
 * a drop                                     dropped, reset
 * the first rows of a name's next table      data_changed, reset
 * a table found as it is, without history    nothing; but data_changed and reset if it was renamed,
 *                                            follows another of its name, or was last written
 *                                            after the feed was told to watch it
 * </pre>
 */
public final class TriggerFold {
  private final String table;
  private final Input input;
  private final Event event;
  private final Envelope envelope;
  private final TableFacts before;

  private TriggerDraft draft;
  private MainState main;
  private MainState settled;
  private @Nullable String columns;
  private TableFacts.Arrival arrival;
  private boolean isIncremental;
  private long quietSinceMs;
  private @Nullable Long dataChangedAtMs;
  private TableHealth.@Nullable DataChange lastDataChange;

  /**
   * An event, and what is known about it.
   *
   * @param followsHole whether records before it are missing
   * @param smallFiles how many more small data files it adds than it removes
   * @param equalityDeletes the same for the rows of equality delete files
   * @param isNew false for an event from before there were triggers, which is only folded
   * @param watchedSinceMs when the feed first ran with its present choice of tables
   */
  public record Input(
      Event event,
      long sequence,
      boolean followsHole,
      long smallFiles,
      long equalityDeletes,
      boolean isNew,
      long watchedSinceMs) {}

  public record Outcome(TableFacts facts, Optional<Trigger> trigger) {}

  private TriggerFold(String table, TableFacts before, Input input) {
    this.table = table;
    this.input = input;
    this.event = input.event();
    this.envelope = event.envelope();
    this.before = before;
    this.draft = before.open() == null ? new TriggerDraft() : new TriggerDraft(before.open());
    this.main = before.main();
    this.settled = before.settled();
    this.columns = before.columns();
    this.arrival = before.arrival();
    this.isIncremental = before.isIncremental();
    this.quietSinceMs =
        before.sequence() == 0 ? writtenAtMs(envelope.changedAtMs()) : before.quietSinceMs();
    this.dataChangedAtMs = before.dataChangedAtMs();
    this.lastDataChange = before.lastDataChange();
  }

  public static Outcome apply(String table, TableFacts before, Input input) {
    TriggerFold fold = new TriggerFold(table, before, input);
    fold.takeEvent();
    return fold.outcome();
  }

  private void takeEvent() {
    // A log whose start retention had removed before there were triggers has lost none.
    if (input.followsHole() && before.sequence() > 0) {
      main = main.withoutSmallFiles();
      draft.addGap();
      draft.addUnknownChange(envelope.changedAtMs());
    }
    if (event.aborted()) {
      return;
    }
    switch (envelope.type()) {
      case TABLE_DISCOVERED -> discover();
      case TABLE_DROPPED -> {
        draft = draft.forDrop();
        main = MainState.EMPTY;
      }
      case HISTORY_GAP -> draft.addGap();
      default -> {
        MetadataChanges changes = event.details().changes();
        if (changes != null && changes.aspects().contains("schema")) {
          draft.addSchemaChange();
        }
        if (envelope.movesMain()) {
          moveMain();
        }
      }
    }
    columns = describedColumns().orElse(columns);
  }

  private void discover() {
    main =
        event.details().refs().stream()
            .filter(ref -> ref.name().equals(Ref.MAIN))
            .findFirst()
            .map(ref -> MainState.at(ref.snapshot().snapshotId()))
            .orElse(MainState.EMPTY);
    quietSinceMs = writtenAtMs(envelope.changedAtMs());
    dataChangedAtMs = null;
    lastDataChange = null;
    isIncremental = true;
    boolean followsAnother = before.sequence() > 0;
    boolean mayHideCommit =
        event.details().renamedFrom() != null || envelope.changedAtMs() >= input.watchedSinceMs();
    boolean isChange =
        envelope.reason() != Reason.HISTORY
            && (followsAnother || (mayHideCommit && main.snapshotId() != null));
    boolean hasOtherColumns =
        columns != null && !describedColumns().orElse(columns).equals(columns);
    arrival =
        hasOtherColumns
            ? TableFacts.Arrival.REPLACES_OTHER_COLUMNS
            : followsAnother || isChange
                ? TableFacts.Arrival.REPLACES_ANOTHER
                : TableFacts.Arrival.FOUND;
    settled = isChange ? MainState.EMPTY : main;
    if (isChange) {
      endArrival();
    }
  }

  /** The table has rows for the first time under this name. */
  private void endArrival() {
    switch (arrival) {
      case REPLACES_OTHER_COLUMNS -> {
        draft.addUnknownChange(envelope.changedAtMs());
        draft.addSchemaChange();
      }
      case REPLACES_ANOTHER -> draft.addUnknownChange(envelope.changedAtMs());
      case FOUND, OVER -> {}
    }
    arrival = TableFacts.Arrival.OVER;
  }

  private void moveMain() {
    if (!main.isKnown() && !envelope.reset()) {
      main = MainState.at(envelope.baseSnapshotId());
      settled = main;
    }
    MainState moved = main.after(input);
    SnapshotInfo snapshot = event.details().snapshot();
    boolean isFirstSight =
        arrival == TableFacts.Arrival.FOUND
            && envelope.type() == EventType.TABLE_BASELINE
            && envelope.reason() == Reason.START;
    if (isFirstSight || (!main.isKnown() && !envelope.dataChanged())) {
      settled = moved;
      arrival = TableFacts.Arrival.OVER;
    } else {
      boolean staysOnLine =
          Objects.equals(main.snapshotId(), moved.snapshotId())
              || (snapshot != null
                  && Objects.equals(snapshot.parentSnapshotId(), main.snapshotId()));
      isIncremental &= staysOnLine && (!envelope.dataChanged() || onlyAppends(snapshot));
      if (envelope.dataChanged()) {
        draft.addChange(event);
        endArrival();
      }
    }
    if (dataChangedAtMs == null
        && snapshot != null
        && envelope.type() == EventType.TABLE_BASELINE) {
      quietSinceMs = Math.min(quietSinceMs, snapshot.timestampMs());
      dataChangedAtMs = quietSinceMs;
    }

    main = moved;
  }

  /** Iceberg's incremental read goes by the writer's word, so both it and the files must agree. */
  private boolean onlyAppends(@Nullable SnapshotInfo snapshot) {
    Counts counts = event.tally().counts();
    return snapshot != null
        && "append".equals(snapshot.operation())
        && counts.files() == counts.added().dataFiles();
  }

  private Outcome outcome() {
    boolean isDrop = envelope.type() == EventType.TABLE_DROPPED;
    Trigger trigger = draft.isEmpty() && !isDrop ? null : draft.toTrigger(frame(isDrop));
    boolean ends = event.endOfCommit();
    if (ends && trigger != null && trigger.dataChanged()) {
      quietSinceMs = writtenAtMs(trigger.changedAtMs());
      dataChangedAtMs = quietSinceMs;
      lastDataChange = RemovedShares.of(trigger, settled, main);
      isIncremental = true;
    }
    Optional<Trigger> published =
        Optional.ofNullable(trigger).filter(whole -> ends && input.isNew());
    return new Outcome(
        new TableFacts(
            input.sequence(),
            envelope.tableUuid(),
            !isDrop && envelope.type() != EventType.TABLE_UNWATCHED,
            columns,
            main,
            ends ? main : settled,
            ends ? input.sequence() : before.settledSequence(),
            arrival,
            isIncremental,
            ends ? null : trigger,
            published.map(Trigger::sequence).orElse(before.lastTrigger()),
            quietSinceMs,
            dataChangedAtMs,
            lastDataChange),
        published);
  }

  private TriggerDraft.Frame frame(boolean isDrop) {
    return new TriggerDraft.Frame(
        table,
        envelope.tableUuid(),
        input.sequence(),
        input.sequence(),
        before.lastTrigger(),
        envelope.metadataLocation(),
        isDrop,
        isIncremental,
        settled.snapshotId(),
        main.snapshotId(),
        isDrop ? null : main.totals(),
        envelope.changedAtMs(),
        envelope.observedAtMs());
  }

  private Optional<String> describedColumns() {
    return Optional.ofNullable(event.details().metadata())
        .map(description -> HashChain.hash(Json.write(description.schema().columns())));
  }

  /** A writer whose clock runs ahead must not make its table look fresh for longer. */
  private long writtenAtMs(long changedAtMs) {
    return Math.min(changedAtMs, envelope.observedAtMs());
  }
}
