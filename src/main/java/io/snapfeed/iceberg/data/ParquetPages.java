package io.snapfeed.iceberg.data;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, fetched and decompressed as they are needed. */
final class ParquetPages implements PageReader {
  /** Parquet keeps an object for each entry of a dictionary of strings or bytes. */
  private static final int BINARY_ENTRY_BYTES = 40;

  private final BufferedFile file;
  private final DecoderMemory.Share memory;
  private final ColumnChunkMetaData chunk;
  private final CodecFactory codecs;
  private final FileWindow in;
  private final long end;
  private @Nullable List<PageLocation> index;
  private @Nullable DictionaryPage dictionary;
  private boolean hasBegun;
  private long dictionaryBytes;
  private long pageBytes;

  ParquetPages(
      BufferedFile file,
      ColumnChunkMetaData chunk,
      CodecFactory codecs,
      int bufferBytes,
      DecoderMemory.Share memory) {
    if (chunk.isEncrypted()) {
      throw DecodeFailures.encrypted(file.location());
    }
    this.file = file;
    this.chunk = chunk;
    this.memory = memory;
    this.codecs = codecs;
    this.end = chunk.getStartingPos() + chunk.getTotalSize();
    this.in = new FileWindow(file, chunk.getStartingPos(), end, bufferBytes);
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
    if (!hasBegun) {
      in.jump(in.getPos(), (int) (pages.get(0).getOffset() - in.getPos()));
      begin();
    }
    in.jump(pages.get(holder).getOffset(), pages.get(holder).getCompressed_page_size());
    return OptionalLong.of(pages.get(holder).getFirst_row_index());
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      if (!hasBegun) {
        begin();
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
      while (in.getPos() < end) {
        PageHeader header = Util.readPageHeader(in);
        byte[] body = body(header);
        if (header.getType() == PageType.DATA_PAGE) {
          return firstVersion(header, body);
        } else if (header.getType() == PageType.DATA_PAGE_V2) {
          return secondVersion(header, body);
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Says that its dictionary and page are no longer used. */
  void release() {
    memory.giveBack(dictionaryBytes + pageBytes);
  }

  /** Only the first page can tell whether there is a dictionary: writers misstate its offset. */
  private void begin() throws IOException {
    hasBegun = true;
    PageHeader header = Util.readPageHeader(in);
    if (header.getType() == PageType.DICTIONARY_PAGE) {
      dictionary =
          new DictionaryPage(
              decompress(BytesInput.from(body(header)), header.getUncompressed_page_size()),
              header.getDictionary_page_header().getNum_values(),
              encoding(header.getDictionary_page_header().getEncoding()));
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
                          file, at.getOffset(), at.getOffset() + at.getLength(), at.getLength()))
                  .getPage_locations();
    }
    return index;
  }

  private byte[] body(PageHeader header) throws IOException {
    int length = header.getCompressed_page_size();
    if (length > file.length() - in.getPos()) {
      throw new EOFException();
    }
    takeMemory(header);
    byte[] body = new byte[length];
    new DataInputStream(in).readFully(body);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      if ((int) crc.getValue() != header.getCrc()) {
        throw DecodeFailures.corrupt(file.location(), "a page does not have its checksum");
      }
    }
    return body;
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

  private DataPage firstVersion(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.getData_page_header();
    return new DataPageV1(
        decompress(BytesInput.from(body), header.getUncompressed_page_size()),
        page.getNum_values(),
        header.getUncompressed_page_size(),
        /* statistics= */ null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  private DataPage secondVersion(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = repetitions + page.getDefinition_levels_byte_length();
    BytesInput values = BytesInput.from(body, levels, body.length - levels);
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        page.isIs_compressed() && values.size() > 0
            ? decompress(values, header.getUncompressed_page_size() - levels)
            : values,
        /* statistics= */ null);
  }

  /** A codec's result is lazy, and shares its state with the other columns. */
  private BytesInput decompress(BytesInput compressed, int size) throws IOException {
    byte[] plain = new byte[size];
    new DataInputStream(
            codecs.getDecompressor(chunk.getCodec()).decompress(compressed, size).toInputStream())
        .readFully(plain);
    return BytesInput.from(plain);
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding written) {
    return Encoding.valueOf(written.name());
  }
}
