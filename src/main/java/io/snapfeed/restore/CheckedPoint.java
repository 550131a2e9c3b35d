package io.snapfeed.restore;

import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TableHistory;
import java.util.List;
import java.util.stream.IntStream;

/** A point whose files have been looked for. */
public final class CheckedPoint {
  private final TableHistory history;
  private final ReplayedTable state;
  private final TableDescription description;
  private final FoundFiles found;
  private final MissingFiles missing;

  CheckedPoint(
      TableHistory history, ReplayedTable state, TableDescription description, FoundFiles found) {
    this.history = history;
    this.state = state;
    this.description = description;
    this.found = found;
    this.missing = MissingFiles.among(found);
  }

  public ReplayedTable state() {
    return state;
  }

  public ResolvedPoint position() {
    return state.position();
  }

  public MissingFiles missing() {
    return missing;
  }

  /** What a table of this point would lack: the missing files, and those that go with them. */
  public Totals lost() {
    return new KeptFiles(found, IntStream.empty(), description).lost();
  }

  /** Each {@code OLD} of the path map that no file of this point is under. */
  public List<String> unusedMappings() {
    return found.finder().map().unusedBy(state.files());
  }

  TableHistory history() {
    return history;
  }

  TableDescription description() {
    return description;
  }

  FoundFiles found() {
    return found;
  }
}
