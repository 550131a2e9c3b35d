package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;

/** Writes one field of rows, which are asked for in their order. For one thread. */
interface Cells {
  /** Takes the row's position in its file. */
  void write(int position, RowWriter out) throws IOException;
}
