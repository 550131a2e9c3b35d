package io.snapfeed.rows.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.Json;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Data files to read, in order, each whole or at some positions. They spill to disk. */
final class FileReads implements AutoCloseable {
  private static final int MEMORY_BYTES = 64 << 10;

  private final Spool spool;
  private final CRC32C checksum = new CRC32C();
  private long count;
  private long bytes;

  /** Without positions it is every row that the side's deletes leave. */
  record Read(ContentFile file, @Nullable RoaringBitmap positions) {}

  FileReads(Path scratch) {
    this.spool = new Spool(scratch, MEMORY_BYTES);
  }

  void add(ContentFile file) {
    add(file, new byte[0]);
  }

  /** A read of no position is left out. */
  void add(ContentFile file, RoaringBitmap positions) {
    if (!positions.isEmpty()) {
      ByteBuffer serialized = ByteBuffer.allocate(positions.serializedSizeInBytes());
      positions.serialize(serialized);
      add(file, serialized.array());
      checksum.update(positions.getCardinality());
    }
  }

  boolean isEmpty() {
    return count == 0;
  }

  long count() {
    return count;
  }

  /** The size of the files, of which less may have to be read. */
  long bytes() {
    return bytes;
  }

  /** Differs if other files are read, or in another order. */
  long checksum() {
    return checksum.getValue();
  }

  /** Gives each read in turn, and then null. Nothing may be added afterwards. */
  Supplier<@Nullable Read> reader() {
    Spool.Reader reader = spool.reader();
    return () -> {
      byte[] file = reader.nextRecord();
      return file == null
          ? null
          : new Read(decode(file), bitmap(requireNonNull(reader.nextRecord())));
    };
  }

  void forEachFile(Consumer<ContentFile> sink) {
    Supplier<@Nullable Read> reads = reader();
    for (Read read = reads.get(); read != null; read = reads.get()) {
      sink.accept(read.file());
    }
  }

  @Override
  public void close() {
    spool.close();
  }

  static byte[] encode(ContentFile file) {
    return Json.write(SideFiles.withDetails(file, null, null));
  }

  static ContentFile decode(byte[] encoded) {
    return Json.read(encoded, ContentFile.class, "A scratch file");
  }

  private void add(ContentFile file, byte[] positions) {
    spool.addRecord(encode(file));
    spool.addRecord(positions);
    checksum.update(file.path().getBytes(UTF_8));
    count++;
    bytes += file.sizeBytes();
  }

  private static @Nullable RoaringBitmap bitmap(byte[] serialized) {
    return serialized.length == 0
        ? null
        : new ImmutableRoaringBitmap(ByteBuffer.wrap(serialized)).toRoaringBitmap();
  }
}
