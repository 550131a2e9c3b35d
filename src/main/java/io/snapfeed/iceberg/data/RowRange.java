package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Neighbouring rows of a file, whose bytes have been fetched. Safe for use by many threads.
 *
 * @param end the position after the last
 */
record RowRange(List<CellRange> fields, long end, DecodeFailures failures) {
  /** Decodes rows at these positions, in their order, until they have so many bytes. */
  List<byte[]> decode(int[] positions, int maxBytes) {
    try {
      prepare();
      Cells[] cells = fields.stream().map(CellRange::open).toArray(Cells[]::new);
      List<byte[]> rows = new ArrayList<>(positions.length);
      RowWriter out = new RowWriter();
      for (long bytes = 0; rows.size() < positions.length && bytes < maxBytes; ) {
        writeRow(cells, positions[rows.size()], out);
        bytes += out.size();
        rows.add(out.take());
      }
      return rows;
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e);
    }
  }

  /** Decompresses. Threads that need the same pages each take some, and none waits for another. */
  RowRange prepare() {
    fields.forEach(CellRange::prepare);
    return this;
  }

  private static void writeRow(Cells[] cells, int position, RowWriter out) throws IOException {
    out.beginStruct();
    for (Cells field : cells) {
      field.write(position, out);
    }
  }
}
