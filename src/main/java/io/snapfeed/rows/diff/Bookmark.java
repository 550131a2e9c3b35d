package io.snapfeed.rows.diff;

import io.snapfeed.codec.StoredFormat;

/**
 * A place in a difference's changes, from which a later read of the same difference goes on.
 *
 * @param file how many of the files to read are done, where changes stream from them
 * @param row the next position in the next file; otherwise how many changes are done
 */
@StoredFormat
public record Bookmark(long file, long row) {
  public static final Bookmark START = new Bookmark(0, 0);
}
