package io.snapfeed.replay.source;

import java.util.List;
import java.util.function.Predicate;

/** Opens the log of any table by its name. */
public interface LogSource {
  /** A name that the log does not know has no records. */
  TableLog log(String table);

  /** The known names that an unknown one may have been meant for, likeliest first. */
  default List<String> namesNear(String table) {
    return List.of();
  }

  /**
   * Whether the name may be read and mentioned. A table that was renamed from one that may not is
   * taken to begin at the rename.
   */
  default boolean shows(String table) {
    return true;
  }

  /** A source that knows one table alone. */
  static LogSource of(TableLog only) {
    record Empty(String table) implements TableLog {
      @Override
      public List<Landmark> landmarks() {
        return List.of();
      }

      @Override
      public void read(long fromSequence, Predicate<StoredRecord> reader) {}
    }
    return table -> table.equals(only.table()) ? only : new Empty(table);
  }
}
