package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;

/** Writes one field of rows, which are asked for in their order. For one thread. */
interface Cells {
  /** Takes the row's position in its file. */
  void write(int position, RowWriter out) throws IOException;

  /**
   * Writes neighbouring rows: at least one, and at most so many, or about so many bytes.
   *
   * @param ends gets the writer's size after each, from its second place on
   * @return how many
   */
  default int writeAll(int position, int count, int maxBytes, RowWriter out, int[] ends)
      throws IOException {
    int done = 0;
    do {
      write(position + done, out);
      ends[++done] = out.size();
    } while (done < count && out.size() < maxBytes);
    return done;
  }
}
