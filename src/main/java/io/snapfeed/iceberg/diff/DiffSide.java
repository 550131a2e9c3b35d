package io.snapfeed.iceberg.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * The live files of the manifests that only one of two snapshots has, numbered in the order in
 * which they were read.
 */
final class DiffSide implements AutoCloseable {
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

  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final FileRecords records = new FileRecords();
  private final Spool files;
  private final Spool keys;
  private final boolean withKeys;
  private int size;

  /** Keys are needed only if there is another side to match. */
  DiffSide(Path scratch, boolean withKeys) {
    this.files = new Spool(scratch);
    this.keys = new Spool(scratch);
    this.withKeys = withKeys;
  }

  void add(ContentFile file) {
    byte[] path = file.path().getBytes(UTF_8);
    records.write(file, path, files);
    if (withKeys) {
      // Two paths share a 128-bit hash far less often than memory flips a bit.
      long[] hash = MurmurHash3.hash128x64(path);
      long offset = file.contentOffset() == null ? 0 : file.contentOffset() + 1;
      keys.reserve(KEY_LONGS * Long.BYTES)
          .putLong(hash[0] + offset * ODD_MULTIPLIER)
          .putLong(hash[1])
          .putLong(file.dataSequenceNumber())
          .putLong(file.recordCount() * ODD_MULTIPLIER + file.ownBytes())
          .putLong(requireNonNullElse(file.firstRowId(), -1L));
    }
    size = Math.addExact(size, 1);
  }

  int size() {
    return size;
  }

  /** Visits one of so many shares of the keys, with their files' numbers. The array is reused. */
  void forEachKey(int share, int shares, ObjIntConsumer<long[]> visitor) {
    Spool.Reader reader = keys.reader();
    long[] key = new long[KEY_LONGS];
    for (int number = 0; number < size; number++) {
      ByteBuffer in = reader.next(KEY_LONGS * Long.BYTES);
      for (int i = 0; i < KEY_LONGS; i++) {
        key[i] = in.getLong();
      }
      if (Math.floorMod(key[ID_LOW], shares) == share) {
        visitor.accept(key, number);
      }
    }
  }

  /** Visits the files whose numbers are wanted, and skips the others without decoding them. */
  void forEachFile(IntPredicate isWanted, ObjIntConsumer<ContentFile> visitor) {
    Spool.Reader reader = files.reader();
    for (int number = 0; number < size; number++) {
      int length = reader.next(Integer.BYTES).getInt();
      ByteBuffer in = reader.next(length);
      if (isWanted.test(number)) {
        visitor.accept(records.read(in), number);
      } else {
        in.position(in.position() + length);
      }
    }
  }

  @Override
  public void close() {
    files.close();
    keys.close();
  }
}
