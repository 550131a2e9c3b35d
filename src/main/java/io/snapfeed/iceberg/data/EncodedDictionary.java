package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;

/** A column chunk's dictionary, whose entries are encoded as rows have them. Immutable. */
final class EncodedDictionary {
  private final byte[] entries;
  private final int[] offsets;
  private final int longest;

  EncodedDictionary(PlainType type, StoredPage page) {
    PlainValues values = new PlainValues(type, page.decompress(), 0, page.size());
    RowWriter out = new RowWriter();
    this.offsets = new int[page.header().getDictionary_page_header().getNum_values() + 1];
    int longestYet = 1;
    for (int i = 1; i < offsets.length; i++) {
      values.writeNext(out);
      offsets[i] = out.size();
      longestYet = Math.max(longestYet, offsets[i] - offsets[i - 1]);
    }
    this.longest = longestYet;
    // With room after the last, every short entry can be copied in whole words.
    out.append(new byte[RowWriter.SLACK_BYTES]);
    this.entries = out.take();
  }

  /** So many entries never take more than so many bytes, unless it is one. */
  int fitting(int bytes) {
    return Math.max(1, bytes / longest);
  }

  /** As {@link RowWriter#appendEach}. */
  void writeEach(int[] indexes, int from, int to, RowWriter out) {
    out.appendEach(entries, offsets, longest, indexes, from, to);
  }

  void write(int index, RowWriter out) {
    out.append(entries, offsets[index], offsets[index + 1]);
  }
}
