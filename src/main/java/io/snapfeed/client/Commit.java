package io.snapfeed.client;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Ref;
import io.snapfeed.log.FileFold;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table's events up to an {@code end_of_commit} or a {@code table.unwatched}: usually those of
 * one metadata version.
 */
public final class Commit {
  private final String table;
  private final long sequence;
  private final String metadataLocation;
  private final List<JoinedEvent> events;
  private final FilesDuringCommit files;

  Commit(FeedRecord last, List<JoinedEvent> events, FilesDuringCommit files) {
    this.table = last.table();
    this.sequence = last.sequence();
    this.metadataLocation = last.envelope().metadataLocation();
    this.events = events;
    this.files = files;
  }

  public String table() {
    return table;
  }

  /** The sequence of the commit's last record. With the table's name, it identifies the commit. */
  public long sequence() {
    return sequence;
  }

  public String metadataLocation() {
    return metadataLocation;
  }

  /** Every event, in order, without its files. */
  public List<Event> events() {
    return events.stream().map(JoinedEvent::event).toList();
  }

  /**
   * The events that list files, in order: new snapshots, and whatever moves, restates or ends a
   * followed branch. Aborted events are left out, since they moved nothing.
   */
  public List<SnapshotView> snapshots() {
    return IntStream.range(0, events.size())
        .filter(index -> listsFiles(events.get(index).event()))
        .mapToObj(index -> new SnapshotView(events.get(index), index, files))
        .toList();
  }

  /** Whether readers of main may now see other rows. A compaction alone does not count. */
  public boolean dataChanged() {
    return snapshots().stream()
        .anyMatch(snapshot -> snapshot.movesMain() && snapshot.dataChanged());
  }

  /**
   * Main's data and delete files after this commit; empty if the log holds no baseline to count
   * from. It needs {@link FeedConsumer.Builder#trackLiveFiles}, and must be called while the commit
   * is being handled.
   */
  public Optional<List<ContentFile>> liveFiles() {
    return files.after(events.size(), Ref.MAIN);
  }

  @Override
  public String toString() {
    return table
        + " at sequence "
        + sequence
        + ": "
        + events().stream().map(event -> event.envelope().type()).toList();
  }

  private static boolean listsFiles(Event event) {
    return !event.aborted() && FileFold.listsFiles(event.envelope());
  }
}
