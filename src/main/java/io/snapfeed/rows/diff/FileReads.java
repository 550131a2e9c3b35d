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
  private long rows;

  /**
   * @param positions null for every row that the side's deletes leave
   * @param isKept whether both sides have the file, so that the next commit may need it too
   */
  record Read(ContentFile file, @Nullable RoaringBitmap positions, boolean isKept) {}

  FileReads(Path scratch) {
    this.spool = new Spool(scratch, MEMORY_BYTES);
  }

  void add(ContentFile file) {
    add(file, new byte[0], /* isKept= */ false);
  }

  /** A read of no position is left out. */
  void add(ContentFile file, RoaringBitmap positions, boolean isKept) {
    if (!positions.isEmpty()) {
      ByteBuffer serialized = ByteBuffer.allocate(positions.serializedSizeInBytes());
      positions.serialize(serialized);
      add(file, serialized.array(), isKept);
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

  /** The rows that the files claim to have. */
  long rows() {
    return rows;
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
      if (file == null) {
        return null;
      }
      RoaringBitmap positions = bitmap(requireNonNull(reader.nextRecord()));
      return new Read(decode(file), positions, reader.next(1).get() == 1);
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

  private void add(ContentFile file, byte[] positions, boolean isKept) {
    spool.addRecord(encode(file));
    spool.addRecord(positions);
    spool.reserve(1).put((byte) (isKept ? 1 : 0));
    checksum.update(file.path().getBytes(UTF_8));
    count++;
    bytes += file.sizeBytes();
    rows += Math.max(0, file.recordCount());
  }

  private static @Nullable RoaringBitmap bitmap(byte[] serialized) {
    return serialized.length == 0
        ? null
        : new ImmutableRoaringBitmap(ByteBuffer.wrap(serialized)).toRoaringBitmap();
  }
}
