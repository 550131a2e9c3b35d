package io.snapfeed.replay;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.log.FileFold;
import io.snapfeed.log.FileMultiset;
import io.snapfeed.replay.FileChange.Action;
import io.snapfeed.replay.resolve.Refusals;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Follows the files of one path through a log. A baseline that only repeats them says nothing. */
final class FileTrace {
  private final String path;
  private final String suffix;
  private final Consumer<FileChange> listener;
  private final Map<String, FileMultiset> liveByRef = new HashMap<>();
  private final List<ContentFile> added = new ArrayList<>();
  private final List<ContentFile> removed = new ArrayList<>();
  private final List<ContentFile> updated = new ArrayList<>();
  private boolean sawEvents;

  FileTrace(String path, Consumer<FileChange> listener) {
    this.path = path;
    this.suffix = path.startsWith("/") ? path : "/" + path;
    this.listener = listener;
  }

  void read(LogReader reader) {
    reader.events(
        1,
        record -> {
          collect(record);
          return true;
        },
        this::report);
    if (!sawEvents) {
      throw Refusals.emptyLog(reader.table());
    }
  }

  private void collect(FeedRecord record) {
    if (record.part().first()) {
      List.of(added, removed, updated).forEach(List::clear);
    }
    record.files().added().stream().filter(this::matches).forEach(added::add);
    record.files().removed().stream().filter(this::matches).forEach(removed::add);
    record.files().updated().stream().filter(this::matches).forEach(updated::add);
  }

  private boolean matches(ContentFile file) {
    return file.path().equals(path) || file.path().endsWith(suffix);
  }

  private void report(LoggedEvent event) {
    sawEvents = true;
    if (event.event().aborted()) {
      return;
    }
    Envelope envelope = event.envelope();
    Map<String, FileMultiset> refs = FileFold.changesBranch(envelope) ? liveByRef : new HashMap<>();
    FileMultiset before = refs.getOrDefault(envelope.refName(), new FileMultiset());
    FileMultiset after = envelope.reset() ? new FileMultiset() : before;
    FileFold.apply(new FileLists(added, removed, updated), after::remove, after::add);
    refs.put(envelope.refName(), after);
    if (envelope.reset()) {
      after.without(before).forEach(file -> tell(event, Action.PRESENT, file));
      before.without(after).forEach(file -> tell(event, Action.GONE, file));
    } else {
      removed.forEach(file -> tell(event, Action.REMOVED, file));
      updated.forEach(file -> tell(event, Action.UPDATED, file));
      added.forEach(file -> tell(event, Action.ADDED, file));
    }

    if (event.is(EventType.TABLE_DROPPED)) {
      liveByRef.clear();
    }
  }

  private void tell(LoggedEvent event, Action action, ContentFile file) {
    listener.accept(new FileChange(event, action, file));
  }
}
