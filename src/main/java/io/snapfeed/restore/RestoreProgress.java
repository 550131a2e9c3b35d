package io.snapfeed.restore;

/** Hears how far a restore has come, on the thread that runs it. */
public interface RestoreProgress {
  RestoreProgress NONE = (activity, files, total) -> {};

  /**
   * Called for each file.
   *
   * @param activity what was done to it, such as {@code Copied}
   * @param total zero if it is not known
   */
  void did(String activity, long files, long total);
}
