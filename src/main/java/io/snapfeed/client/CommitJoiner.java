package io.snapfeed.client;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Joins records into events, and events into commits. */
final class CommitJoiner implements RecordSink {
  private final Consumer<Commit> handler;
  private final boolean tracksFiles;
  private final Map<String, UnfinishedCommit> unfinished = new HashMap<>();
  private final Map<String, BranchFiles> tables = new HashMap<>();

  CommitJoiner(Consumer<Commit> handler, boolean tracksFiles) {
    this.handler = handler;
    this.tracksFiles = tracksFiles;
  }

  @Override
  public void accept(FeedRecord record, boolean fresh) {
    if (!fresh && !tracksFiles) {
      return;
    }
    String table = record.table();
    UnfinishedCommit commit = unfinished.computeIfAbsent(table, name -> new UnfinishedCommit());
    commit.add(record);
    if (!RecordSink.isBoundary(record)) {
      return;
    }
    unfinished.remove(table);
    BranchFiles files = tracksFiles ? tables.computeIfAbsent(table, BranchFiles::new) : null;
    if (fresh) {
      try (FilesDuringCommit during = new FilesDuringCommit(files, commit.events)) {
        handler.accept(new Commit(record, commit.events, during));
      }
    }
    if (files != null) {
      commit.events.forEach(files::apply);
    }
  }

  @Override
  public void release(String table) {
    unfinished.remove(table);
    tables.remove(table);
  }

  private static final class UnfinishedCommit {
    private final EventJoiner joiner = new EventJoiner();
    private final List<FileLists> parts = new ArrayList<>();
    private final List<JoinedEvent> events = new ArrayList<>();

    void add(FeedRecord record) {
      parts.add(record.files());
      joiner.add(record).ifPresent(event -> events.add(new JoinedEvent(event, joinedFiles())));
      if (record.part().last()) {
        parts.clear();
      }
    }

    private FileLists joinedFiles() {
      return new FileLists(
          join(FileLists::added), join(FileLists::removed), join(FileLists::updated));
    }

    private List<ContentFile> join(Function<FileLists, List<ContentFile>> list) {
      return parts.stream().map(list).flatMap(List::stream).toList();
    }
  }
}
