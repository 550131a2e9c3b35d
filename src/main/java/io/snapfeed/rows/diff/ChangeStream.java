package io.snapfeed.rows.diff;

import io.snapfeed.rows.RowChange;
import org.jspecify.annotations.Nullable;

/** A difference's changes, in their fixed order. For one thread. */
public interface ChangeStream extends AutoCloseable {
  /** Null at the end. */
  @Nullable RowChange next();

  /** The place after the change that was last returned. */
  Bookmark bookmark();

  /** Whether going on from a bookmark later would repeat little work. */
  boolean resumesCheaply();

  @Override
  void close();
}
