package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.memory.Spool;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The rows of a file whose columns do not fit the heap together. A window of rows is decoded some
 * columns at a time into spools, and joined again from there. For one thread at a time.
 */
final class SpooledRows implements AutoCloseable {
  /** Windows grow, since a few rows may be all that is wanted, but each opens the file again. */
  private static final int FIRST_WINDOW_ROWS = 1 << 14;

  private static final int MAX_WINDOW_ROWS = 1 << 20;
  private static final int SPOOL_MEMORY_BYTES = 32 << 10;

  private final Function<RowField, FileRows> opener;
  private final Path scratch;
  private final List<List<RowField>> groups;
  private final List<Spool> spools = new ArrayList<>();
  private List<Spool.Reader> readers = List.of();
  private int windowRows = FIRST_WINDOW_ROWS;
  private long nextPosition;
  private long windowEnd;

  SpooledRows(RowField type, Function<RowField, FileRows> opener, Path scratch) {
    this.opener = opener;
    this.scratch = scratch;
    this.groups = new ArrayList<>(List.of(type.children()));
    halve(0);
  }

  /** As {@link FileRows#writeRow}. */
  boolean writeRow(int position, RowWriter out) {
    if (position >= windowEnd) {
      decodeWindow(position);
    }
    for (; nextPosition < position; nextPosition++) {
      readers.forEach(Spool.Reader::nextRecord);
    }
    nextPosition++;
    byte[] first = readers.get(0).nextRecord();
    if (first == null) {
      return false;
    }
    out.append(first);
    for (Spool.Reader reader : readers.subList(1, readers.size())) {
      byte[] part = requireNonNull(reader.nextRecord());
      out.append(part, 1, part.length); // Without the byte that begins a struct.
    }
    return true;
  }

  @Override
  public void close() {
    spools.forEach(Spool::close);
    spools.clear();
  }

  private void decodeWindow(int start) {
    close();
    nextPosition = start;
    windowEnd = Math.min((long) start + windowRows, FileRows.MAX_ROWS + 1);
    windowRows = Math.min(4 * windowRows, MAX_WINDOW_ROWS);
    while (spools.size() < groups.size()) {
      int group = spools.size();
      spools.add(new Spool(scratch, SPOOL_MEMORY_BYTES));
      try {
        decode(groups.get(group), spools.get(group));
      } catch (DecoderMemory.TooWideException e) {
        spools.remove(group).close();
        halve(group);
      }
    }
    readers = spools.stream().map(Spool::reader).toList();
  }

  private void decode(List<RowField> columns, Spool spool) {
    try (FileRows rows = opener.apply(RowField.row(columns))) {
      RowWriter part = new RowWriter();
      for (long at = nextPosition; at < windowEnd && rows.writeRow((int) at, part); at++) {
        spool.addRecord(part.take());
      }
    }
  }

  private void halve(int group) {
    List<RowField> columns = groups.remove(group);
    int half = columns.size() / 2;
    groups.addAll(group, List.of(columns.subList(0, half), columns.subList(half, columns.size())));
  }
}
