package io.snapfeed.kafka.publish;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Reason;
import io.snapfeed.event.RefState;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import io.snapfeed.history.Baselines;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.KnownSnapshots;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.Presence;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.TableState;
import io.snapfeed.history.VersionPosition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a stored cursor that every commit rewrites. It mirrors the records of {@code
 * history}, so that those can change while this does not.
 *
 * @param partition of the events topic
 * @param snapshotChunks how many records of known snapshots belong to the cursor
 */
@StoredFormat
record CursorHead(
    int formatVersion,
    long sequence,
    @Nullable String lastHash,
    int partition,
    StoredPresence presence,
    StoredPosition position,
    int snapshotChunks,
    List<String> departed,
    StoredBaselines baselines,
    @Nullable StoredEvent open) {
  @StoredFormat
  enum StoredPresence {
    @JsonProperty("unseen")
    UNSEEN,
    @JsonProperty("watched")
    WATCHED,
    @JsonProperty("dropped")
    DROPPED,
    @JsonProperty("unwatched")
    UNWATCHED;

    static StoredPresence of(Presence presence) {
      return switch (presence) {
        case UNSEEN -> UNSEEN;
        case WATCHED -> WATCHED;
        case DROPPED -> DROPPED;
        case UNWATCHED -> UNWATCHED;
      };
    }

    Presence toPresence() {
      return Stream.of(Presence.values()).filter(each -> of(each) == this).findAny().orElseThrow();
    }
  }

  @StoredFormat
  record StoredPosition(
      @Nullable String uuid,
      String metadataLocation,
      boolean finished,
      long changedAtMs,
      @Nullable Long highestSequenceNumber) {}

  @StoredFormat
  record StoredBaselines(
      Map<String, Reason> due,
      List<String> torn,
      long lastObservedAtMs,
      long weight,
      boolean owesGap) {}

  @StoredFormat
  record StoredListing(@Nullable SnapshotPointer base, @Nullable SnapshotPointer target) {}

  @StoredFormat
  record StoredEvent(
      Envelope envelope,
      @Nullable SnapshotInfo snapshot,
      @Nullable StoredListing listing,
      boolean endsVersion,
      long filesPublished,
      int nextPart) {
    static StoredEvent of(OpenEvent open) {
      SnapshotPair files = open.pair();
      return new StoredEvent(
          open.envelope(),
          open.snapshot(),
          files == null ? null : new StoredListing(files.base(), files.target()),
          open.endsVersion(),
          open.filesPublished(),
          open.nextPart());
    }

    OpenEvent toEvent() {
      SnapshotPair files = listing == null ? null : new SnapshotPair(listing.base, listing.target);
      return new OpenEvent(envelope, snapshot, files, endsVersion, filesPublished, nextPart);
    }
  }

  static CursorHead of(StoredCursor stored) {
    Cursor cursor = stored.cursor();
    TableState state = cursor.state();
    VersionPosition at = state.position();
    Baselines owed = state.baselines();
    return new CursorHead(
        CursorRecords.FORMAT_VERSION,
        cursor.sequence(),
        cursor.lastHash(),
        stored.partition(),
        StoredPresence.of(state.presence()),
        new StoredPosition(
            at.uuid(),
            at.metadataLocation(),
            at.finished(),
            at.changedAtMs(),
            at.highestSequenceNumber()),
        state.known().chunks().size(),
        state.departed().stream().map(String::valueOf).toList(),
        new StoredBaselines(
            owed.due(), owed.torn(), owed.lastObservedAtMs(), owed.weight(), owed.owesGap()),
        cursor.open() == null ? null : StoredEvent.of(cursor.open()));
  }

  /** Joins it with the cursor's other records. */
  StoredCursor toCursor(
      String table,
      @Nullable TableDescription description,
      Map<String, RefState> refs,
      KnownSnapshots known) {
    StoredPosition at = position;
    StoredBaselines owed = baselines;
    TableState state =
        new TableState(
            presence.toPresence(),
            new VersionPosition(
                at.uuid,
                at.metadataLocation,
                at.finished,
                at.changedAtMs,
                at.highestSequenceNumber),
            description,
            refs,
            known,
            departed.stream().map(Long::valueOf).toList(),
            new Baselines(owed.due, owed.torn, owed.lastObservedAtMs, owed.weight, owed.owesGap));
    return new StoredCursor(
        new Cursor(table, sequence, lastHash, state, open == null ? null : open.toEvent()),
        partition);
  }
}
