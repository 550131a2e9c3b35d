package io.snapfeed.iceberg.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.file.Path;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;

/**
 * The live files of the manifests that only one of two snapshots has, numbered in the order in
 * which they were read.
 */
final class DiffSide implements AutoCloseable {
  private final FileRecords records = new FileRecords();
  private final Spool files;
  private final FileKeys keys;
  private final boolean withKeys;
  private int size;

  /** Keys are needed only if there is another side to match. */
  DiffSide(Path scratch, boolean withKeys) {
    this.files = new Spool(scratch);
    this.keys = new FileKeys(scratch);
    this.withKeys = withKeys;
  }

  void add(ContentFile file) {
    byte[] path = file.path().getBytes(UTF_8);
    records.write(file, path, files);
    if (withKeys) {
      keys.add(file, path, size);
    }
    size = Math.addExact(size, 1);
  }

  int size() {
    return size;
  }

  /** Empty unless they were asked for. */
  FileKeys keys() {
    return keys;
  }

  /** Visits the files whose numbers are wanted, and skips the others without decoding them. */
  void forEachFile(IntPredicate isWanted, ObjIntConsumer<ContentFile> visitor) {
    FileRecords.Reader reader = records.new Reader(files.reader());
    for (int number = 0; number < size; number++) {
      if (isWanted.test(number)) {
        visitor.accept(reader.read(), number);
      } else {
        reader.skip();
      }
    }
  }

  @Override
  public void close() {
    files.close();
    keys.close();
  }
}
