package io.snapfeed.web;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.views.CommitRecord;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that an event changed from its table's data files. No failure quotes a value of a
 * row.
 */
public interface EventRows {
  /**
   * A top-level column of the rows.
   *
   * @param key whether it is, or holds, a part of the key
   * @param masked whether its values, or some inside them, are replaced by hashes
   */
  record Heading(String name, String type, boolean key, boolean masked) {}

  /** One change. Its cells are spelled only when they are asked for. */
  interface ChangedRow {
    /** {@code c}, {@code u} or {@code d}. */
    String op();

    /** One cell for each heading; null for a new row. */
    @Nullable List<@Nullable String> before();

    /** Null for a deleted row. */
    @Nullable List<@Nullable String> after();
  }

  /** An event's changes, of which no data file has been read yet. For one thread. */
  interface Changes extends AutoCloseable {
    int schemaId();

    List<Heading> headings();

    /** Hands over the changes, always in the same order, while the sink returns true. Call once. */
    void read(Predicate<ChangedRow> sink);

    @Override
    void close();
  }

  /**
   * Contacts nothing.
   *
   * @throws ActionRequiredException unless the settings let this instance show the table's rows
   */
  void requireShown(String table);

  /**
   * Compares the rows at the event's base snapshot with those at its snapshot.
   *
   * @param snapshot the event's snapshot as the log has it, if it does
   * @param formerNames those that the table had before the event, whose rules for columns still
   *     hold
   * @throws ActionRequiredException if they are not shown, are gone, or are too many for a request
   */
  Changes open(CommitRecord event, @Nullable SnapshotPointer snapshot, List<String> formerNames);
}
