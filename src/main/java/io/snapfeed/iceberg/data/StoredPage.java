package io.snapfeed.iceberg.data;

import com.github.luben.zstd.Zstd;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** A Parquet page as its file has it. Safe for use by many threads. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record StoredPage(String location, CompressionCodecName codec, PageHeader header, byte[] body) {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  static int intAt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  static long longAt(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  boolean isSecondVersion() {
    return header.getType() == PageType.DATA_PAGE_V2;
  }

  /** The length of what {@link #decompress} gives, without its padding. */
  int size() {
    return isCompressed() ? header.getUncompressed_page_size() : body.length;
  }

  /** Its levels and values, and eight more bytes, so that a long can be read anywhere in them. */
  byte[] decompress() {
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      if ((int) crc.getValue() != header.getCrc()) {
        throw DecodeFailures.corrupt(location, "a page does not match its checksum");
      }
    }
    byte[] plain = new byte[Math.addExact(size(), Long.BYTES)];
    int uncompressed =
        Objects.checkFromToIndex(isCompressed() ? levelBytes() : body.length, size(), size());
    System.arraycopy(body, 0, plain, 0, uncompressed);
    try {
      if (uncompressed < size() && inflate(uncompressed, plain) != size() - uncompressed) {
        throw new EOFException();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return plain;
  }

  /** The second version keeps its levels outside the compression. */
  int levelBytes() {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    return isSecondVersion()
        ? page.getRepetition_levels_byte_length() + page.getDefinition_levels_byte_length()
        : 0;
  }

  private boolean isCompressed() {
    return codec != CompressionCodecName.UNCOMPRESSED
        && (!isSecondVersion()
            || (header.getData_page_header_v2().isIs_compressed() && body.length > levelBytes()));
  }

  /** Returns how many bytes it gave. Parquet's own way with the usual codecs is a slow stream. */
  private long inflate(int from, byte[] plain) throws IOException {
    int length = body.length - from;
    int wanted = size() - from;
    if (codec == CompressionCodecName.ZSTD) {
      return Zstd.decompressByteArray(plain, from, wanted, body, from, length);
    } else if (codec == CompressionCodecName.SNAPPY) {
      // Snappy does not look at the size of its target.
      return Snappy.uncompressedLength(body, from, length) == wanted
          ? Snappy.uncompress(body, from, length, plain, from)
          : -1;
    }
    CodecFactory codecs = new CodecFactory(ParquetColumns.HADOOP, 0);
    try {
      return codecs
          .getDecompressor(codec)
          .decompress(BytesInput.from(body, from, length), wanted)
          .toInputStream()
          .readNBytes(plain, from, wanted);
    } finally {
      codecs.release();
    }
  }
}
