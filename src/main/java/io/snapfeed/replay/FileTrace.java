package io.snapfeed.replay;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileId;
import io.snapfeed.replay.FileChange.Action;
import io.snapfeed.replay.resolve.Refusals;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Follows the files of one path through a log. A baseline that only repeats what is known says
 * nothing.
 */
final class FileTrace {
  private final String path;
  private final String suffix;
  private final Consumer<FileChange> listener;
  private final Map<String, Map<FileId, ContentFile>> liveByRef = new HashMap<>();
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
    boolean onRef = envelope.ref() != null && (envelope.followed() || envelope.movesMain());
    Map<FileId, ContentFile> live =
        onRef
            ? liveByRef.computeIfAbsent(envelope.refName(), ref -> new LinkedHashMap<>())
            : new HashMap<>();
    if (envelope.reset()) {
      Map<FileId, ContentFile> before = new LinkedHashMap<>(live);
      live.clear();
      added.stream()
          .filter(file -> !before.containsKey(file.id()))
          .forEach(file -> tell(event, Action.PRESENT, file));
      added.forEach(file -> before.remove(file.id()));
      before.values().forEach(file -> tell(event, Action.GONE, file));
    } else {
      removed.forEach(file -> tell(event, Action.REMOVED, file));
      updated.forEach(file -> tell(event, Action.UPDATED, file));
      added.forEach(file -> tell(event, Action.ADDED, file));
    }
    removed.forEach(file -> live.remove(file.id()));
    added.forEach(file -> live.put(file.id(), file));
    if (event.is(EventType.TABLE_DROPPED)) {
      liveByRef.clear();
    }
  }

  private void tell(LoggedEvent event, Action action, ContentFile file) {
    listener.accept(new FileChange(event, action, file));
  }
}
