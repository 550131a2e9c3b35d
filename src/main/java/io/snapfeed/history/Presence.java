package io.snapfeed.history;

/** Whether the log says that a table is there. */
public enum Presence {
  /** The log has no discovery of it. */
  UNSEEN,
  WATCHED,
  DROPPED,
  UNWATCHED
}
