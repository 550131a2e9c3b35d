package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/**
 * A data page of a column with one value a row. It is decompressed once, by the first thread that
 * needs it, and its values go straight into rows.
 */
final class FlatPage implements CellRange {
  private static final Set<Encoding> INDEXED =
      Set.of(Encoding.PLAIN_DICTIONARY, Encoding.RLE_DICTIONARY);

  private final PlainType type;
  private final boolean isOptional;
  private final long start;
  private final long end;
  private final int size;
  private final boolean isSecondVersion;
  private final int levelBytes;
  private final int repetitionBytes;
  private final Prefetch<byte[]> plain;
  private final @Nullable Prefetch<EncodedDictionary> dictionary;

  /**
   * Where a reader last began. Strings can only be skipped one by one, so the next goes on there.
   */
  private volatile Mark mark = Mark.START;

  /** So many values take so many bytes. */
  private record Mark(int values, int bytes) {
    static final Mark START = new Mark(0, 0);
  }

  /** The page must be one that it {@link #covers}, and start at this position of its file. */
  FlatPage(
      StoredPage page,
      PlainType type,
      boolean isOptional,
      long start,
      @Nullable Prefetch<EncodedDictionary> dictionary) {
    PageHeader header = page.header();
    this.type = type;
    this.isOptional = isOptional;
    this.isSecondVersion = page.isSecondVersion();
    int rows =
        isSecondVersion
            ? header.getData_page_header_v2().getNum_values()
            : header.getData_page_header().getNum_values();
    this.start = start;
    this.end = start + Objects.checkIndex(rows, Integer.MAX_VALUE);
    this.size = page.size();
    this.levelBytes = page.levelBytes();
    this.repetitionBytes =
        isSecondVersion ? header.getData_page_header_v2().getRepetition_levels_byte_length() : 0;
    this.plain = Prefetch.onDemand(page::decompress);
    this.dictionary = INDEXED.contains(encodingOf(page)) ? requireNonNull(dictionary) : null;
  }

  static boolean covers(StoredPage page, boolean isOptional) {
    return (encodingOf(page) == Encoding.PLAIN || INDEXED.contains(encodingOf(page)))
        && (!isOptional
            || page.isSecondVersion()
            || page.header().getData_page_header().getDefinition_level_encoding() == Encoding.RLE);
  }

  @Override
  public long end() {
    return end;
  }

  @Override
  public void prepare() {
    plain.help();
    if (dictionary != null) {
      dictionary.help();
    }
  }

  @Override
  public Cells open() {
    return dictionary == null && type.bits() % Byte.SIZE == 0
        ? new PlainReader(plain.get())
        : new Reader(plain.get());
  }

  private static Encoding encodingOf(StoredPage page) {
    return page.isSecondVersion()
        ? page.header().getData_page_header_v2().getEncoding()
        : page.header().getData_page_header().getEncoding();
  }

  private class Reader implements Cells {
    /** 1 for a row that has a value. Null if all have. */
    final @Nullable RunLengths presence;

    final PlainValues values;
    private final @Nullable EncodedDictionary entries;
    private final RunLengths indexes;
    private long next = start;

    Reader(byte[] bytes) {
      // The first version says the length of its levels before them.
      boolean hasLength = isOptional && !isSecondVersion;
      int levelsStart = hasLength ? Integer.BYTES : repetitionBytes;
      int valuesStart = hasLength ? Integer.BYTES + StoredPage.intAt(bytes, 0) : levelBytes;
      Objects.checkFromToIndex(levelsStart, valuesStart, size);
      RunLengths levels = new RunLengths(bytes, levelsStart, valuesStart, 1);
      this.presence = isOptional && !levels.repeats(1, end - start) ? levels : null;
      this.values = new PlainValues(type, bytes, valuesStart, size);
      this.entries = dictionary == null ? null : dictionary.get();
      this.indexes =
          new RunLengths(bytes, valuesStart + 1, size, entries == null ? 0 : bytes[valuesStart]);
    }

    @Override
    public void write(int position, RowWriter out) {
      take(position, 1);
      if (presence != null && presence.next() == 0) {
        out.writeNull();
      } else if (entries == null) {
        values.writeNext(out);
      } else {
        entries.write(indexes.next(), out);
      }
    }

    @Override
    public int writeAll(int position, int count, int maxBytes, RowWriter out, int[] ends)
        throws IOException {
      if (entries == null || presence != null) {
        return Cells.super.writeAll(position, count, maxBytes, out, ends);
      }
      int fitting = Math.min(count, entries.fitting(maxBytes));
      take(position, fitting);
      // The array first holds the indexes, which spares a second one.
      indexes.read(ends, 1, 1 + fitting);
      entries.writeEach(ends, 1, 1 + fitting, out);
      return fitting;
    }

    /** Goes to a row, and counts so many from there as read. */
    final void take(int position, int count) {
      if (position != next) {
        skip((int) (position - next));
      }
      next = (long) position + count;
    }

    private void skip(int rows) {
      int present = presence == null ? rows : presence.skipCountingOnes(rows);
      if (entries == null && next == start && type.bits() == 0) {
        Mark last = mark;
        Mark known = last.values() <= present ? last : Mark.START;
        values.skipBytes(known.bytes());
        mark = new Mark(present, known.bytes() + values.skip(present - known.values()));
      } else if (entries == null) {
        values.skip(present);
      } else {
        indexes.skip(present);
      }
    }
  }

  private final class PlainReader extends Reader implements PlainCells {
    PlainReader(byte[] bytes) {
      super(bytes);
    }

    @Override
    public PlainType type() {
      return type;
    }

    @Override
    public byte[] locate(int position, int count, int[] offsets) {
      take(position, count);
      return values.locate(presence, count, offsets);
    }
  }
}
