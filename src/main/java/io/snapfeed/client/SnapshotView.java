package io.snapfeed.client;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Event;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Totals;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A snapshot as one event reports it: how its files differ from the base, and what it holds. */
public final class SnapshotView {
  private final Event event;
  private final FileLists lists;
  private final int index;
  private final FilesDuringCommit files;

  SnapshotView(JoinedEvent joined, int index, FilesDuringCommit files) {
    this.event = joined.event();
    this.lists = joined.files();
    this.index = index;
    this.files = files;
  }

  /**
   * All that the event says besides its files: its type, ref, change and times, and Iceberg's
   * record of the snapshot.
   */
  public Event event() {
    return event;
  }

  /** Null if the ref is gone or the table is empty. */
  public @Nullable Long snapshotId() {
    return event.envelope().snapshotId();
  }

  public boolean movesMain() {
    return event.envelope().movesMain();
  }

  /** Whether readers of the ref may now see other rows. False for a compaction. */
  public boolean dataChanged() {
    return event.envelope().dataChanged();
  }

  /**
   * Whether the added files are the whole inventory. What the ref held before is then not listed as
   * removed.
   */
  public boolean reset() {
    return event.envelope().reset();
  }

  /** The added, removed and updated files of every kind. */
  public FileLists files() {
    return lists;
  }

  public List<ContentFile> addedDataFiles() {
    return lists.added().stream().filter(file -> file.content() == Content.DATA).toList();
  }

  public List<ContentFile> removedDataFiles() {
    return lists.removed().stream().filter(file -> file.content() == Content.DATA).toList();
  }

  public List<ContentFile> addedDeleteFiles() {
    return lists.added().stream().filter(file -> file.content() != Content.DATA).toList();
  }

  public List<ContentFile> removedDeleteFiles() {
    return lists.removed().stream().filter(file -> file.content() != Content.DATA).toList();
  }

  /**
   * The partition of every file that was added, removed or updated. Unlike the event's own roll-up
   * it is never cut. A partition without fields stands for the whole table.
   */
  public Set<Map<String, @Nullable String>> changedPartitions() {
    Set<Map<String, @Nullable String>> partitions = new LinkedHashSet<>();
    Stream.of(lists.added(), lists.removed(), lists.updated())
        .flatMap(List::stream)
        .forEach(file -> partitions.add(file.partition()));
    return Collections.unmodifiableSet(partitions);
  }

  /** What was added and removed, counted from the files. */
  public Counts counts() {
    return event.tally().counts();
  }

  /** What the snapshot holds, counted from the files; empty if the feed has not counted it. */
  public Optional<Totals> totals() {
    return Optional.ofNullable(event.tally().totals());
  }

  /** The writer's own summary, which may be false. */
  public Map<String, String> summary() {
    SnapshotInfo snapshot = event.details().snapshot();
    return snapshot == null ? Map.of() : snapshot.summary();
  }

  /**
   * The snapshot's data and delete files; empty if it is not on a followed branch, or if the log
   * holds no baseline to count from. It needs {@link FeedConsumer.Builder#trackLiveFiles}, and must
   * be called while the commit is being handled.
   */
  public Optional<List<ContentFile>> liveFiles() {
    return files.after(index + 1, event.envelope().refName());
  }
}
