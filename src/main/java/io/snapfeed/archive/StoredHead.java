package io.snapfeed.archive;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.log.ChainHead;
import java.util.Map;
import java.util.TreeMap;

/** The stored form of a {@link ChainHead}, in checkpoints and in the note of progress. */
@StoredFormat
record StoredHead(long sequence, String hash) {
  StoredHead {
    if (sequence < 1 || hash == null) {
      throw new IllegalArgumentException("a table's entry needs a sequence from 1 and a hash");
    }
  }

  static Map<String, StoredHead> of(Map<String, ChainHead> heads) {
    Map<String, StoredHead> stored = new TreeMap<>();
    heads.forEach((table, head) -> stored.put(table, new StoredHead(head.sequence(), head.hash())));
    return stored;
  }

  static Map<String, ChainHead> toHeads(Map<String, StoredHead> stored) {
    Map<String, ChainHead> heads = new TreeMap<>();
    stored.forEach((table, head) -> heads.put(table, new ChainHead(head.sequence, head.hash)));
    return heads;
  }
}
