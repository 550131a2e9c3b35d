package io.snapfeed.iceberg.avro;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.snapfeed.memory.MemoryPool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.xerial.snappy.Snappy;

/** Inflates blocks into one buffer that it reuses. For one thread. */
public final class BlockReader implements AutoCloseable {
  private static final int FIRST_BUFFER_BYTES = 8 << 10;

  /** A smaller block is inflated before libdeflate is set up. */
  private static final int NATIVE_FROM_BYTES = 2 << 10;

  /** Room for the blocks of Avro's Java library, which end soon after 64,000 bytes. */
  private static final int NATIVE_BUFFER_BYTES = 96 << 10;

  private final Compression compression;
  private final NativeInflater nativeInflater = new NativeInflater();
  private final Inflater inflater = new Inflater(/* nowrap= */ true);
  private final BlockMemory memory;
  private byte[] buffer = new byte[0];

  public BlockReader(Compression compression, MemoryPool.Account account) {
    this.compression = compression;
    this.memory = new BlockMemory(account);
  }

  /** Calls the reader once for each record, and checks that together they took the whole block. */
  public void read(AvroFile.Block block, Consumer<AvroInput> recordReader) {
    AvroInput in = inflate(block.compressed().array());
    if (block.records() > in.remaining()) {
      throw new MalformedAvroException("a block has fewer bytes than records");
    }
    for (int i = 0; i < block.records(); i++) {
      recordReader.accept(in);
    }
    if (in.remaining() != 0) {
      throw new MalformedAvroException("a block has bytes after its last record");
    }
  }

  @Override
  public void close() {
    inflater.end();
    nativeInflater.close();
    memory.close();
  }

  private AvroInput inflate(byte[] compressed) {
    try {
      if (compression == Compression.NONE) {
        return new AvroInput(compressed, 0, compressed.length);
      }
      reserve(Math.min(memory.maxBytes(), Math.max(FIRST_BUFFER_BYTES, 2L * compressed.length)));
      int length =
          switch (compression) {
            case SNAPPY -> snappy(compressed);
            case ZSTANDARD -> zstandard(compressed);
            default -> deflate(compressed);
          };
      return new AvroInput(buffer, 0, length);
    } catch (IOException | DataFormatException e) {
      throw new MalformedAvroException(
          "a block cannot be decompressed (" + e.getMessage() + ")", e);
    }
  }

  private int deflate(byte[] compressed) throws DataFormatException {
    if (compressed.length >= NATIVE_FROM_BYTES) {
      reserve(Math.min(memory.maxBytes(), NATIVE_BUFFER_BYTES));
      OptionalInt length = nativeInflater.inflate(compressed, buffer);
      if (length.isPresent()) {
        return length.getAsInt();
      }
    }
    // This grows the buffer for the next block too, and says what is wrong with a damaged one.
    inflater.reset();
    inflater.setInput(compressed);
    int length = 0;
    while (!inflater.finished()) {
      reserve(length + 1L);
      int inflated = inflater.inflate(buffer, length, buffer.length - length);
      if (inflated == 0 && !inflater.finished()) {
        throw new DataFormatException("it ends too early");
      }
      length += inflated;
    }
    return length;
  }

  private int zstandard(byte[] compressed) throws IOException {
    try (InputStream in =
        new ZstdInputStreamNoFinalizer(
            new ByteArrayInputStream(compressed), RecyclingBufferPool.INSTANCE)) {
      int length = 0;
      for (int read = 0; read >= 0; read = in.read(buffer, length, buffer.length - length)) {
        length += read;
        reserve(length + 1L);
      }
      return length;
    }
  }

  /** Avro follows a snappy block with the CRC-32 of its content. */
  private int snappy(byte[] compressed) throws IOException {
    int payload = compressed.length - Integer.BYTES;
    if (payload < 1 || !Snappy.isValidCompressedBuffer(compressed, 0, payload)) {
      throw new IOException("it is not snappy");
    }
    reserve(Integer.toUnsignedLong(Snappy.uncompressedLength(compressed, 0, payload)));
    int length = Snappy.uncompress(compressed, 0, payload, buffer, 0);
    CRC32 checksum = new CRC32();
    checksum.update(buffer, 0, length);
    if ((int) checksum.getValue() != ByteBuffer.wrap(compressed).getInt(payload)) {
      throw new IOException("its checksum is wrong");
    }
    return length;
  }

  private void reserve(long bytes) {
    if (bytes > memory.maxBytes()) {
      throw memory.pastLimit("a block inflates to more than");
    } else if (bytes > buffer.length) {
      int capacity = (int) Math.min(memory.maxBytes(), Math.max(bytes, 2L * buffer.length));
      memory.claimFor(capacity);
      buffer = Arrays.copyOf(buffer, capacity);
    }
  }
}
