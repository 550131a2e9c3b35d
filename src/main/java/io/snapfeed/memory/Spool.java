package io.snapfeed.memory;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are written once and then read any number of times. A small spool stays in memory; a
 * large one goes to a file that is unlinked at once, so that even a kill leaves nothing behind.
 */
public final class Spool implements AutoCloseable {
  private static final int USUAL_MEMORY_BYTES = 512 << 10;

  private final Path folder;
  private final int memoryBytes;
  private ByteBuffer tail = ByteBuffer.allocate(0);
  private @Nullable FileChannel file;
  private long fileBytes;

  public Spool(Path folder) {
    this(folder, USUAL_MEMORY_BYTES);
  }

  /** It holds about so many bytes in memory, and each reader of its file a quarter of that. */
  public Spool(Path folder, int memoryBytes) {
    this.folder = folder;
    this.memoryBytes = memoryBytes;
  }

  /** Appends bytes that {@link Reader#nextRecord} will read. */
  public void addRecord(byte[] record) {
    reserve(Integer.BYTES + record.length).putInt(record.length).put(record);
  }

  /** The buffer to append to, with room for at least this many bytes. */
  public ByteBuffer reserve(int bytes) {
    if (tail.remaining() < bytes && tail.capacity() >= memoryBytes) {
      spill();
    }
    if (tail.remaining() < bytes) {
      tail =
          ByteBuffer.allocate(
                  Math.max(tail.position() + bytes, Math.min(memoryBytes, 4 * tail.capacity())))
              .put(tail.flip());
    }
    return tail;
  }

  /** Reads from the start. Nothing may be appended afterwards. */
  public Reader reader() {
    if (file == null) {
      return new Reader(tail.duplicate().flip());
    }
    spill();
    tail = ByteBuffer.allocate(0);
    return new Reader(ByteBuffer.allocate(memoryBytes / 4).flip());
  }

  /** A place in the spool. */
  public final class Reader {
    private ByteBuffer window;
    private long filePosition;

    private Reader(ByteBuffer window) {
      this.window = window;
    }

    /** Null at the end. */
    public byte @Nullable [] nextRecord() {
      if (!window.hasRemaining() && filePosition == fileBytes) {
        return null;
      }
      byte[] record = new byte[next(Integer.BYTES).getInt()];
      next(record.length).get(record);
      return record;
    }

    /** The buffer to read from, holding at least this many bytes. */
    public ByteBuffer next(int bytes) {
      if (window.remaining() < bytes) {
        window =
            window.capacity() < bytes ? ByteBuffer.allocate(bytes).put(window) : window.compact();
        try {
          while (window.position() < bytes) {
            int read = requireNonNull(file).read(window, filePosition);
            if (read < 0) {
              throw new EOFException();
            }
            filePosition += read;
          }
        } catch (IOException e) {
          throw failure(e);
        }
        window.flip();
      }
      return window;
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      // Nothing in it is needed any more.
    }
  }

  private void spill() {
    try {
      if (file == null) {
        file = ScratchFile.openIn(folder);
      }
      for (tail.flip(); tail.hasRemaining(); ) {
        fileBytes += file.write(tail, fileBytes);
      }
      tail.clear();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private RetryLaterException failure(IOException cause) {
    return new RetryLaterException(
        String.format(
            "Cannot keep part of a large commit on disk in %s: %s. Free some disk space there;"
                + " nothing is lost meanwhile. A commit needs about 200 bytes for each file. Row"
                + " changes also need the size of the rows that differ.",
            folder, SnapfeedException.rootMessage(cause)),
        cause);
  }
}
