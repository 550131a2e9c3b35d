package io.snapfeed.iceberg.data;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, fetched as they are needed. For one thread at a time. */
final class ParquetPages implements PageReader {
  /** Parquet keeps an object for each entry of a dictionary of strings or bytes. */
  private static final int BINARY_ENTRY_BYTES = 40;

  /** Fetching so many bytes that are not needed costs less than another request. */
  private static final int MAX_GAP_BYTES = 64 << 10;

  private final BufferedFile file;
  private final DecoderMemory.Share memory;
  private final ColumnChunkMetaData chunk;
  private final FileWindow in;
  private final long end;
  private @Nullable List<PageLocation> index;
  private @Nullable StoredPage storedDictionary;
  private @Nullable DictionaryPage dictionary;
  private boolean hasBegun;
  private long dictionaryBytes;
  private long pageBytes;

  ParquetPages(
      BufferedFile file, ColumnChunkMetaData chunk, int bufferBytes, DecoderMemory.Share memory) {
    if (chunk.isEncrypted()) {
      throw DecodeFailures.encrypted(file.location());
    }
    this.file = file;
    this.chunk = chunk;
    this.memory = memory;
    this.end = chunk.getStartingPos() + chunk.getTotalSize();
    this.in = new FileWindow(file, chunk.getStartingPos(), end, bufferBytes);
  }

  /** All the bytes of the chunk. */
  ByteRange whole() {
    return new ByteRange(chunk.getStartingPos(), end);
  }

  /**
   * The dictionary, and the pages that hold the selected rows of a row group between these
   * positions. It is the whole chunk if the file has no page index.
   */
  List<ByteRange> rangesOf(RowSelection rows, long groupStart, long groupEnd) throws IOException {
    List<PageLocation> pages = index();
    if (pages.isEmpty()) {
      return List.of(whole());
    }
    List<ByteRange> ranges = new ArrayList<>();
    ByteRange last = new ByteRange(chunk.getStartingPos(), pages.get(0).getOffset());
    for (int i = 0; i < pages.size(); i++) {
      PageLocation page = pages.get(i);
      long to =
          i + 1 < pages.size() ? groupStart + pages.get(i + 1).getFirst_row_index() : groupEnd;
      if (rows.touches(groupStart + page.getFirst_row_index(), to)) {
        boolean joins = page.getOffset() - last.end() <= MAX_GAP_BYTES;
        if (!joins) {
          ranges.add(last);
        }
        last =
            new ByteRange(
                joins ? last.start() : page.getOffset(),
                page.getOffset() + page.getCompressed_page_size());
      }
    }
    ranges.add(last);
    return ranges;
  }

  void fetchAhead(List<ByteRange> ranges) {
    in.expect(ranges);
  }

  /**
   * Makes the page that holds a row the next, and returns its first row. Empty, and nothing moves,
   * if the file has no page index or that page does not lie after the row that is due.
   */
  OptionalLong jumpToPageOf(long row, long dueRow) throws IOException {
    List<PageLocation> pages = index();
    int found =
        Collections.binarySearch(
            pages,
            new PageLocation(0, 0, row),
            Comparator.comparingLong(PageLocation::getFirst_row_index));
    int holder = found >= 0 ? found : -found - 2;
    if (holder < 0 || pages.get(holder).getFirst_row_index() <= dueRow) {
      return OptionalLong.empty();
    }
    if (!hasBegun && pages.get(0).getOffset() > in.getPos()) {
      in.jump(in.getPos(), (int) (pages.get(0).getOffset() - in.getPos()));
      begin();
    }
    hasBegun = true;
    in.jump(pages.get(holder).getOffset(), pages.get(holder).getCompressed_page_size());
    return OptionalLong.of(pages.get(holder).getFirst_row_index());
  }

  /** Gives the dictionary once, if there is one. */
  @Nullable StoredPage takeDictionary() throws IOException {
    if (!hasBegun) {
      begin();
    }
    StoredPage taken = storedDictionary;
    storedDictionary = null;
    return taken;
  }

  /** Null at the end. */
  @Nullable StoredPage nextDataPage() throws IOException {
    while (in.getPos() < end) {
      StoredPage page = stored(Util.readPageHeader(in));
      if (page.header().getType() == PageType.DATA_PAGE || page.isSecondVersion()) {
        return page;
      }
    }
    return null;
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      StoredPage page = takeDictionary();
      if (page != null) {
        DictionaryPageHeader header = page.header().getDictionary_page_header();
        dictionary =
            new DictionaryPage(
                BytesInput.from(page.decompress(), 0, page.size()),
                header.getNum_values(),
                encoding(header.getEncoding()));
      }
      return dictionary;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      StoredPage page = nextDataPage();
      return page == null
          ? null
          : page.isSecondVersion() ? secondVersion(page) : firstVersion(page);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Says that its dictionary and pages are no longer used. */
  void release() {
    in.close();
    memory.giveBack(dictionaryBytes + pageBytes);
    dictionaryBytes = 0;
    pageBytes = 0;
  }

  /** Only the first page can tell whether there is a dictionary: writers misstate its offset. */
  private void begin() throws IOException {
    hasBegun = true;
    PageHeader header = Util.readPageHeader(in);
    if (header.getType() == PageType.DICTIONARY_PAGE) {
      storedDictionary = stored(header);
    } else {
      in.seek(chunk.getStartingPos());
    }
  }

  private List<PageLocation> index() throws IOException {
    if (index == null) {
      IndexReference at = chunk.getOffsetIndexReference();
      index =
          at == null
              ? List.of()
              : Util.readOffsetIndex(
                      new FileWindow(
                          file, at.getOffset(), at.getOffset() + at.getLength(), Integer.MAX_VALUE))
                  .getPage_locations();
    }
    return index;
  }

  private StoredPage stored(PageHeader header) throws IOException {
    int length = header.getCompressed_page_size();
    if (length > file.length() - in.getPos()) {
      throw new EOFException();
    }
    takeMemory(header);
    byte[] body = new byte[length];
    new DataInputStream(in).readFully(body);
    return new StoredPage(file.location(), chunk.getCodec(), header, body);
  }

  private void takeMemory(PageHeader header) {
    long bytes = Math.max(header.getCompressed_page_size(), header.getUncompressed_page_size());
    if (header.getType() == PageType.DICTIONARY_PAGE) {
      boolean isBinary = chunk.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
      long entries = Math.max(0, header.getDictionary_page_header().getNum_values());
      dictionaryBytes = bytes + entries * (isBinary ? BINARY_ENTRY_BYTES : Long.BYTES);
      memory.take(dictionaryBytes);
    } else {
      memory.giveBack(pageBytes);
      pageBytes = bytes;
      memory.take(bytes);
    }
  }

  private static DataPage firstVersion(StoredPage stored) {
    DataPageHeader page = stored.header().getData_page_header();
    return new DataPageV1(
        BytesInput.from(stored.decompress(), 0, stored.size()),
        page.getNum_values(),
        stored.size(),
        /* statistics= */ null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  private static DataPage secondVersion(StoredPage stored) {
    DataPageHeaderV2 page = stored.header().getData_page_header_v2();
    byte[] plain = stored.decompress();
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = stored.levelBytes();
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(plain, 0, repetitions),
        BytesInput.from(plain, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        BytesInput.from(plain, levels, stored.size() - levels),
        /* statistics= */ null);
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding written) {
    return Encoding.valueOf(written.name());
  }
}
