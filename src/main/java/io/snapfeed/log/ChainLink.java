package io.snapfeed.log;

import io.snapfeed.event.FeedRecord;
import org.jspecify.annotations.Nullable;

/** How a record fits after the last one of its table. Each reader decides what a break means. */
public enum ChainLink {
  INTACT,
  /** The record names another table than the one that it is stored under. */
  OTHER_TABLE,
  /** Its sequence is not after the last record's, or is less than 1. */
  REPEATED,
  /** Records are missing before it. */
  AFTER_HOLE,
  /** Its {@code previous_hash} is not the last record's hash, so one of the two was changed. */
  WRONG_HASH,
  /** The first that is read has a {@code previous_hash} as record 1, or none as a later one. */
  INVALID_START;

  /** Stands for a record that was lost together with the cursor. Only record 1 may have none. */
  public static final String LOST_HASH = "0".repeat(64);

  /**
   * Checks one record.
   *
   * @param table the key or the folder that it is stored under
   * @param head null if it is the first that is read. That may be any record of the table, since
   *     retention removes the oldest
   */
  public static ChainLink of(@Nullable String table, @Nullable ChainHead head, FeedRecord record) {
    long sequence = record.sequence();
    if (!record.table().equals(table)) {
      return OTHER_TABLE;
    } else if (head == null && sequence >= 1) {
      return (sequence == 1) == (record.previousHash() == null) ? INTACT : INVALID_START;
    } else if (head == null) {
      return REPEATED;
    }
    ChainLink order = ofSequences(head.sequence(), sequence);
    return order == INTACT && !head.hash().equals(record.previousHash()) ? WRONG_HASH : order;
  }

  /** Whether the feed says that it no longer knew the record before this one. */
  public static boolean followsLoss(FeedRecord record) {
    return LOST_HASH.equals(record.previousHash());
  }

  /** What {@link #followsLoss} means, for a message. */
  public static String describeLoss(long sequence) {
    return String.format(
        "record %d names no hash for the record before it, so records may be missing there. The"
            + " feed writes such a record when it has lost a table's cursor and is asked for a"
            + " baseline.",
        sequence);
  }

  /** The part of the check that needs no decoding. */
  public static ChainLink ofSequences(long last, long next) {
    return next <= last ? REPEATED : next == last + 1 ? INTACT : AFTER_HOLE;
  }
}
