package io.snapfeed.restore;

import org.jspecify.annotations.Nullable;

/**
 * How a point is made a table.
 *
 * @param allowBroken whether the log was read on where its chain is broken, which the table records
 * @param duplicates null to go by the log
 * @param threads how many files are checked or copied at once
 */
public record RestoreOptions(
    PathMap map,
    boolean copyFiles,
    boolean allowMissing,
    boolean allowBroken,
    @Nullable Duplicates duplicates,
    int threads) {
  public static final int USUAL_THREADS = 32;
}
