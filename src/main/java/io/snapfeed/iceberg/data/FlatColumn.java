package io.snapfeed.iceberg.data;

import io.snapfeed.concurrent.Prefetch;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet column with one value a row, as pages that need no objects for their values. It covers
 * the plain and dictionary encodings, which writers use by default. For one thread at a time.
 */
final class FlatColumn {
  /** The last two are for levels, and tell nothing of the values. */
  private static final Set<String> COVERED_ENCODINGS =
      Set.of("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED");

  /** Encoding a dictionary copies it, which the heap may have no room for if it is larger. */
  private static final int MAX_DICTIONARY_BYTES = 4 << 20;

  private final PlainType type;
  private final boolean isOptional;
  private final ParquetPages pages;
  private final long groupStart;
  private final long groupEnd;
  private @Nullable Prefetch<EncodedDictionary> dictionary;
  private @Nullable FlatPage page;
  private long pageEnd;

  /** Reads one chunk, whose row group lies between these positions. */
  FlatColumn(
      PlainType type, boolean isOptional, ParquetPages pages, long groupStart, long groupEnd) {
    this.type = type;
    this.isOptional = isOptional;
    this.pages = pages;
    this.groupStart = groupStart;
    this.groupEnd = groupEnd;
    this.pageEnd = groupStart;
  }

  /** Its pages may still say otherwise. */
  static boolean mayCover(ColumnChunkMetaData chunk) {
    return chunk.getEncodings().stream().map(Encoding::name).allMatch(COVERED_ENCODINGS::contains);
  }

  /**
   * The page of a row that is no earlier than the last. Null if it is not covered, after which this
   * is of no more use.
   */
  @Nullable FlatPage pageOf(long position) throws IOException {
    if (position > pageEnd) {
      long due = pageEnd - groupStart;
      pageEnd = groupStart + pages.jumpToPageOf(position - groupStart, due).orElse(due);
    }
    while (position >= pageEnd) {
      StoredPage entries = pages.takeDictionary();
      if (entries != null && entries.size() > MAX_DICTIONARY_BYTES) {
        return null;
      } else if (entries != null) {
        dictionary = Prefetch.onDemand(() -> new EncodedDictionary(type, entries));
      }
      StoredPage stored = pages.nextDataPage();
      if (stored == null) {
        throw new EOFException();
      } else if (!FlatPage.covers(stored, isOptional)) {
        return null;
      }
      page = new FlatPage(stored, type, isOptional, pageEnd, dictionary);
      pageEnd = page.end();
      // A page that claimed the next row group's rows would hide them.
      Objects.checkFromToIndex(groupStart, pageEnd, groupEnd);
    }
    return page;
  }
}
