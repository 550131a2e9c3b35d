package io.snapfeed.iceberg.data;

import io.snapfeed.iceberg.storage.RangedFile;
import java.io.EOFException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A file whose end is fetched once, since footers are there. A small file is all end. */
final class BufferedFile {
  private static final int FOOTER_BYTES = 128 << 10;
  private static final int SMALL_FILE_BYTES = 1 << 20;

  private final RangedFile file;
  private final int bufferBytes;
  private final LongConsumer bytesRead;
  private byte @Nullable [] tail;

  BufferedFile(RangedFile file, int bufferBytes, LongConsumer bytesRead) {
    this.file = file;
    this.bufferBytes = bufferBytes;
    this.bytesRead = bytesRead;
  }

  String location() {
    return file.location();
  }

  long length() {
    return file.length();
  }

  /** For bytes that are fetched ahead, shared by the columns. */
  int bufferBytes() {
    return bufferBytes;
  }

  void read(long position, byte[] into, int offset, int count) throws EOFException {
    if (position < 0 || count < 0 || position > length() - count) {
      throw new EOFException();
    }
    boolean isSmall = length() <= Math.min(SMALL_FILE_BYTES, bufferBytes);
    long tailStart = isSmall ? 0 : Math.max(0, length() - FOOTER_BYTES);
    if (position < tailStart) {
      fetch(position, into, offset, count);
      return;
    }
    if (tail == null) {
      byte[] fetched = new byte[(int) (length() - tailStart)];
      fetch(tailStart, fetched, 0, fetched.length);
      tail = fetched;
    }
    System.arraycopy(tail, (int) (position - tailStart), into, offset, count);
  }

  private void fetch(long position, byte[] into, int offset, int count) {
    file.read(position, into, offset, count);
    bytesRead.accept(count);
  }
}
