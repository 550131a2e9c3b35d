package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;

/** A column chunk's dictionary, whose entries are encoded as rows have them. Immutable. */
final class EncodedDictionary {
  private final byte[] entries;
  private final int[] offsets;

  EncodedDictionary(PlainType type, StoredPage page) {
    PlainValues values = new PlainValues(type, page.decompress(), 0, page.size());
    RowWriter out = new RowWriter();
    this.offsets = new int[page.header().getDictionary_page_header().getNum_values() + 1];
    for (int i = 1; i < offsets.length; i++) {
      values.writeNext(out);
      offsets[i] = out.size();
    }
    this.entries = out.take();
  }

  void write(int index, RowWriter out) {
    out.append(entries, offsets[index], offsets[index + 1]);
  }
}
