package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * The keys by which the files of one side are matched, each with its file's number. For one thread.
 */
final class FileKeys implements AutoCloseable {
  /**
   * The longs of a key: two of identity, the data sequence number, the other attributes, and the
   * first row id.
   */
  static final int KEY_LONGS = 5;

  static final int ID_HIGH = 0;
  static final int ID_LOW = 1;
  static final int SEQUENCE = 2;
  static final int ATTRIBUTES = 3;
  static final int ROW_ID = 4;

  private static final int RECORD_BYTES = KEY_LONGS * Long.BYTES + Integer.BYTES;
  private static final int SHARE_MEMORY_BYTES = 32 << 10;
  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final Path scratch;
  private final Spool spool;
  private final long[] next = new long[KEY_LONGS];
  private int size;

  FileKeys(Path scratch) {
    this(scratch, new Spool(scratch));
  }

  private FileKeys(Path scratch, Spool spool) {
    this.scratch = scratch;
    this.spool = spool;
  }

  void add(ContentFile file, byte[] path, int number) {
    // Two paths share a 128-bit hash far less often than memory flips a bit.
    long[] hash = MurmurHash3.hash128x64(path);
    long offset = file.contentOffset() == null ? 0 : file.contentOffset() + 1;
    next[ID_HIGH] = hash[0] + offset * ODD_MULTIPLIER;
    next[ID_LOW] = hash[1];
    next[SEQUENCE] = file.dataSequenceNumber();
    next[ATTRIBUTES] = file.recordCount() * ODD_MULTIPLIER + file.ownBytes();
    next[ROW_ID] = requireNonNullElse(file.firstRowId(), -1L);
    add(next, number);
  }

  int size() {
    return size;
  }

  /** Visits the keys in the order in which they were added. The array is reused. */
  void forEach(ObjIntConsumer<long[]> visitor) {
    Spool.Reader reader = spool.reader();
    long[] key = new long[KEY_LONGS];
    for (int i = 0; i < size; i++) {
      ByteBuffer in = reader.next(RECORD_BYTES);
      for (int part = 0; part < KEY_LONGS; part++) {
        key[part] = in.getLong();
      }
      visitor.accept(key, in.getInt());
    }
  }

  /**
   * Copies some of so many shares, from a first on, in one pass. A file's share follows from its
   * identity. The caller closes them.
   */
  List<FileKeys> deal(int shares, int first, int count) {
    List<FileKeys> dealt =
        Stream.generate(() -> new FileKeys(scratch, new Spool(scratch, SHARE_MEMORY_BYTES)))
            .limit(count)
            .toList();
    try {
      forEach(
          (key, number) -> {
            int index = Math.floorMod(key[ID_LOW], shares) - first;
            if (index >= 0 && index < count) {
              dealt.get(index).add(key, number);
            }
          });
      return dealt;
    } catch (RuntimeException | Error e) {
      dealt.forEach(FileKeys::close);
      throw e;
    }
  }

  @Override
  public void close() {
    spool.close();
  }

  private void add(long[] key, int number) {
    ByteBuffer out = spool.reserve(RECORD_BYTES);
    for (long part : key) {
      out.putLong(part);
    }
    out.putInt(number);
    size++;
  }
}
