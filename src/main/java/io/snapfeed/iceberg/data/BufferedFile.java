package io.snapfeed.iceberg.data;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.iceberg.storage.RangedFile;
import java.io.EOFException;
import java.io.UncheckedIOException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A file whose end is fetched once, since footers are there. A small file is all end. Safe for use
 * by many threads.
 */
final class BufferedFile {
  private static final int FOOTER_BYTES = 128 << 10;
  private static final int SMALL_FILE_BYTES = 1 << 20;

  private final String location;
  private final long length;
  private final Source source;
  private final int bufferBytes;
  private final Executor helpers;
  private final long tailStart;
  private byte @Nullable [] tail;
  private volatile @Nullable Held held;

  /** Reads exactly so many bytes of the file. */
  interface Source {
    void read(long position, byte[] into, int offset, int count);
  }

  private record Held(ByteRange range, Prefetch<byte[]> bytes) {}

  /** The helpers fetch ahead. */
  BufferedFile(RangedFile file, Source source, int bufferBytes, Executor helpers) {
    this.location = file.location();
    this.length = file.length();
    this.source = source;
    this.bufferBytes = bufferBytes;
    this.helpers = helpers;
    boolean isSmall = length <= Math.min(SMALL_FILE_BYTES, bufferBytes);
    this.tailStart = isSmall ? 0 : Math.max(0, length - FOOTER_BYTES);
  }

  String location() {
    return location;
  }

  long length() {
    return length;
  }

  /** For bytes that are fetched ahead, shared by the columns. */
  int bufferBytes() {
    return bufferBytes;
  }

  /** Has one request serve all reads within a range, until another is held. */
  void hold(ByteRange range) {
    ByteRange needed = new ByteRange(range.start(), Math.min(range.end(), tailStart));
    if (needed.start() >= 0 && needed.length() > 0) {
      Supplier<byte[]> fetch =
          () -> {
            byte[] bytes = new byte[(int) needed.length()];
            source.read(needed.start(), bytes, 0, bytes.length);
            return bytes;
          };
      held = new Held(needed, Prefetch.onDemand(fetch));
    }
  }

  Prefetch<byte[]> readAhead(ByteRange range) {
    Supplier<byte[]> read =
        () -> {
          try {
            return read(range);
          } catch (EOFException e) {
            throw new UncheckedIOException(e);
          }
        };
    return range.start() >= tailStart || heldAt(range.start()) != null
        ? Prefetch.onDemand(read)
        : Prefetch.start(helpers, read, unused -> {});
  }

  byte[] read(ByteRange range) throws EOFException {
    byte[] bytes = new byte[(int) range.length()];
    read(range.start(), bytes, 0, bytes.length);
    return bytes;
  }

  void read(long position, byte[] into, int offset, int count) throws EOFException {
    if (position < 0 || count < 0 || position > length - count) {
      throw new EOFException();
    }
    int beforeTail = (int) Math.max(0, Math.min(count, tailStart - position));
    Held holder = heldAt(position);
    if (holder != null && position + beforeTail <= holder.range().end()) {
      int from = (int) (position - holder.range().start());
      System.arraycopy(holder.bytes().get(), from, into, offset, beforeTail);
    } else if (beforeTail > 0) {
      source.read(position, into, offset, beforeTail);
    }
    if (beforeTail < count) {
      int from = (int) (position + beforeTail - tailStart);
      System.arraycopy(tail(), from, into, offset + beforeTail, count - beforeTail);
    }
  }

  private @Nullable Held heldAt(long position) {
    Held current = held;
    return current != null && current.range().holds(position) ? current : null;
  }

  private synchronized byte[] tail() {
    if (tail == null) {
      byte[] fetched = new byte[(int) (length - tailStart)];
      source.read(tailStart, fetched, 0, fetched.length);
      tail = fetched;
    }
    return tail;
  }
}
