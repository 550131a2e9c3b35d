package io.snapfeed.client;

import io.snapfeed.event.ContentFile;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's files at each step of the commit that is being handled. They are worked out on request
 * from the files before the commit, so a handler that does not ask pays nothing.
 */
final class FilesDuringCommit implements AutoCloseable {
  private final @Nullable BranchFiles before;
  private final List<JoinedEvent> events;
  private boolean closed;

  /** {@code before} is null if files are not tracked. */
  FilesDuringCommit(@Nullable BranchFiles before, List<JoinedEvent> events) {
    this.before = before;
    this.events = events;
  }

  synchronized Optional<List<ContentFile>> after(int eventCount, @Nullable String ref) {
    if (before == null) {
      throw new IllegalStateException(
          "Live files are not tracked. Call trackLiveFiles() on the builder.");
    }
    if (closed) {
      throw new IllegalStateException(
          "Ask for live files before the commit's handler returns. You may keep the list after"
              + " that.");
    }
    if (ref == null) {
      return Optional.empty();
    }
    BranchFiles files = before.copy();
    events.subList(0, eventCount).forEach(files::apply);
    return files.of(ref);
  }

  @Override
  public synchronized void close() {
    closed = true;
  }
}
