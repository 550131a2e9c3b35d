package io.snapfeed.restore;

/** How often the new table reads a data file that the source lists more than once. */
public enum Duplicates {
  ALL,
  ONCE
}
