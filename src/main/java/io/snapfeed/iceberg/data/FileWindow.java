package io.snapfeed.iceberg.data;

import java.io.EOFException;
import org.apache.hadoop.fs.FSInputStream;

/**
 * A stream over a part of a file, fetched a window at a time. It is Hadoop's kind for ORC's sake.
 */
final class FileWindow extends FSInputStream {
  private static final int MIN_BYTES = 16 << 10;
  private static final int MAX_BYTES = 8 << 20;

  private final BufferedFile file;
  private final long end;
  private final int maxBytes;
  private byte[] window = new byte[0];
  private long windowStart;
  private int windowBytes;
  private int nextBytes;
  private long position;

  FileWindow(BufferedFile file, long start, long end, int bufferBytes) {
    this.file = file;
    this.position = start;
    this.end = end;
    this.maxBytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, bufferBytes));
    this.nextBytes = maxBytes;
  }

  /** For a reader that fetches large pieces by itself. */
  static FileWindow narrow(BufferedFile file) {
    return new FileWindow(file, 0, file.length(), MIN_BYTES);
  }

  /** Seeks to where only so many bytes may be needed. The window grows again if more are read. */
  void jump(long target, int expectedBytes) {
    position = target;
    nextBytes = Math.max(MIN_BYTES, Math.min(maxBytes, expectedBytes));
  }

  @Override
  public void seek(long target) {
    position = target;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }

  @Override
  public int read() throws EOFException {
    if (position >= end) {
      return -1;
    }
    int offset = fill();
    position++;
    return window[offset] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws EOFException {
    if (length > 0 && position >= end) {
      return -1;
    }
    int count = (int) Math.max(0, Math.min(length, end - position));
    if (!isInWindow() && count >= nextBytes) {
      file.read(position, into, offset, count);
    } else if (count > 0) {
      int from = fill();
      count = Math.min(count, windowBytes - from);
      System.arraycopy(window, from, into, offset, count);
    }
    position += count;
    return count;
  }

  private boolean isInWindow() {
    return position >= windowStart && position < windowStart + windowBytes;
  }

  /** Returns the position's place in the window. */
  private int fill() throws EOFException {
    if (!isInWindow()) {
      int count = (int) Math.min(nextBytes, end - position);
      window = window.length < count ? new byte[count] : window;
      windowBytes = 0;
      file.read(position, window, 0, count);
      windowStart = position;
      windowBytes = count;
      nextBytes = Math.min(maxBytes, 2 * nextBytes);
    }
    return (int) (position - windowStart);
  }
}
