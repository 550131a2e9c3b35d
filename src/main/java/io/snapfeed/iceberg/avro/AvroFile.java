package io.snapfeed.iceberg.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.memory.MemoryPool;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file's header, and then its blocks one by one, still compressed. */
public final class AvroFile implements AutoCloseable {
  private static final byte[] MAGIC = {'O', 'b', 'j', 1};
  private static final int SYNC_BYTES = 16;

  private final InputStream in;
  private final BlockMemory memory;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;
  private final AvroType schema;
  private final Compression compression;
  private long bytesRead;

  /** Some records. Any thread may inflate it. */
  public record Block(int records, ByteBuffer compressed) {}

  /** Reads the header. Large blocks are claimed on the account. The caller closes the stream. */
  public AvroFile(InputStream stream, MemoryPool.Account account) throws IOException {
    this.memory = new BlockMemory(account);
    this.in = new BufferedInputStream(stream, 8 << 10);
    checkMagic();
    for (long count = readLong(); count != 0; count = readLong()) {
      if (count < 0) {
        readLong();
      }
      for (long i = 0; i < Math.abs(count); i++) {
        header.put(new String(read(readLong()), UTF_8), new String(read(readLong()), UTF_8));
        if (bytesRead > memory.maxBytes()) {
          throw memory.pastLimit("its header is larger than");
        }
      }
    }
    this.sync = read(SYNC_BYTES);
    this.schema = AvroSchemas.parse(header.getOrDefault("avro.schema", ""));
    this.compression = Compression.named(header.getOrDefault("avro.codec", "null"));
  }

  public AvroType schema() {
    return schema;
  }

  public Compression compression() {
    return compression;
  }

  public Optional<String> header(String key) {
    return Optional.ofNullable(header.get(key));
  }

  public long bytesRead() {
    return bytesRead;
  }

  /** Null at the end of the file. */
  public @Nullable Block nextBlock() throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return null;
    }
    in.reset();
    long records = readLong();
    byte[] compressed = read(readLong());
    if (records < 0 || !Arrays.equals(read(SYNC_BYTES), sync)) {
      throw new MalformedAvroException("a block that ends at byte " + bytesRead + " is damaged");
    } else if (records > memory.maxRecords()) {
      throw new MalformedAvroException(
          "a block has more than the limit of " + memory.maxRecords() + " records");
    }
    return new Block((int) records, ByteBuffer.wrap(compressed));
  }

  @Override
  public void close() {
    memory.close();
  }

  private void checkMagic() throws IOException {
    byte[] magic = read(MAGIC.length);
    if (!Arrays.equals(magic, MAGIC)) {
      throw new MalformedAvroException(
          switch (new String(magic, UTF_8)) {
            case "AGS1", "PARE" ->
                "it is encrypted, and this release does not read encrypted manifests";
            case "PAR1" -> "it is Parquet, as in format v4, which this release does not read";
            default -> "it is not an Avro file";
          });
    }
  }

  private byte[] read(long length) throws IOException {
    if (length < 0 || length > memory.maxBytes()) {
      throw memory.pastLimit("it claims a block of " + length + " bytes, which is past");
    }
    memory.claimFor(length);
    // A large buffer grows with what arrives, so a false length in a short file allocates little.
    boolean isLarge = length > BlockMemory.USUAL_BYTES;
    byte[] bytes = isLarge ? in.readNBytes((int) length) : new byte[(int) length];
    int arrived = isLarge ? bytes.length : in.readNBytes(bytes, 0, bytes.length);
    bytesRead += arrived;
    if (arrived < length) {
      throw cutOff();
    }
    return bytes;
  }

  private long readLong() throws IOException {
    byte[] encoded = new byte[10];
    int length = 0;
    int next;
    do {
      next = in.read();
      if (next < 0) {
        throw cutOff();
      }
      encoded[length++] = (byte) next;
      bytesRead++;
    } while (next >= 0x80 && length < encoded.length);
    return new AvroInput(encoded, 0, length).readLong();
  }

  private MalformedAvroException cutOff() {
    return new MalformedAvroException("it is cut off after " + bytesRead + " bytes");
  }
}
