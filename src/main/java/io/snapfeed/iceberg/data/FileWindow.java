package io.snapfeed.iceberg.data;

import io.snapfeed.concurrent.Prefetch;
import java.io.EOFException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.fs.FSInputStream;

/**
 * A stream over a part of a file, fetched a window at a time. The windows that it was told to
 * expect are fetched ahead, by other threads. It is Hadoop's kind for ORC's sake.
 */
final class FileWindow extends FSInputStream {
  static final int MIN_BYTES = 16 << 10;
  private static final int MAX_BYTES = 4 << 20;
  private static final int WINDOWS_AHEAD = 2;

  private final BufferedFile file;
  private final long end;
  private final int maxBytes;
  private final Deque<ByteRange> expected = new ArrayDeque<>();
  private final Deque<Ahead> ahead = new ArrayDeque<>();
  private byte[] window = new byte[0];
  private long windowStart;
  private int nextBytes;
  private long position;

  private record Ahead(ByteRange range, Prefetch<byte[]> bytes) {}

  /** The buffer is for the current window and those ahead. */
  FileWindow(BufferedFile file, long start, long end, int bufferBytes) {
    this.file = file;
    this.position = start;
    this.end = end;
    this.maxBytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, bufferBytes / (1 + WINDOWS_AHEAD)));
    this.nextBytes = maxBytes;
  }

  /** For a reader that fetches large pieces by itself. */
  static FileWindow narrow(BufferedFile file) {
    return new FileWindow(file, 0, file.length(), MIN_BYTES);
  }

  /** Says what will be read, in order. Anything else can still be read, but is waited for. */
  void expect(List<ByteRange> ranges) {
    expected.addAll(ranges);
    fetchAhead();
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
    if (!isInWindow() && ahead.isEmpty() && count >= nextBytes) {
      file.read(position, into, offset, count);
    } else if (count > 0) {
      int from = fill();
      count = Math.min(count, window.length - from);
      System.arraycopy(window, from, into, offset, count);
    }
    position += count;
    return count;
  }

  @Override
  public void close() {
    expected.clear();
    ahead.forEach(unread -> unread.bytes().cancel());
    ahead.clear();
  }

  private boolean isInWindow() {
    return position >= windowStart && position < windowStart + window.length;
  }

  /** Returns the position's place in the window. */
  private int fill() throws EOFException {
    if (!isInWindow()) {
      while (!ahead.isEmpty() && ahead.getFirst().range().end() <= position) {
        ahead.removeFirst().bytes().cancel();
      }
      fetchAhead();
      if (!ahead.isEmpty() && ahead.getFirst().range().holds(position)) {
        Ahead next = ahead.removeFirst();
        fetchAhead();
        window = next.bytes().get();
        windowStart = next.range().start();
      } else {
        long limit = ahead.isEmpty() ? end : ahead.getFirst().range().start();
        window = file.read(new ByteRange(position, Math.min(position + nextBytes, limit)));
        windowStart = position;
        nextBytes = Math.min(maxBytes, 2 * nextBytes);
      }
    }
    return (int) (position - windowStart);
  }

  private void fetchAhead() {
    while (ahead.size() < WINDOWS_AHEAD && !expected.isEmpty()) {
      ByteRange range = expected.removeFirst();
      long start = Math.max(range.start(), isInWindow() ? windowStart + window.length : position);
      ByteRange piece = new ByteRange(start, Math.min(range.end(), start + maxBytes));
      if (piece.end() < range.end()) {
        expected.addFirst(new ByteRange(piece.end(), range.end()));
      }
      if (piece.length() > 0) {
        ahead.add(new Ahead(piece, file.readAhead(piece)));
      }
    }
  }
}
