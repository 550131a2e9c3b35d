package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.storage.Closeables;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are written once and then read any number of times. A small spool stays in memory; a
 * large one goes to a file that is unlinked at once, so that even a kill leaves nothing behind.
 */
final class Spool implements AutoCloseable {
  private static final int MEMORY_BYTES = 512 << 10;

  private final Path folder;
  private ByteBuffer tail = ByteBuffer.allocate(0);
  private @Nullable FileChannel file;
  private long fileBytes;

  Spool(Path folder) {
    this.folder = folder;
  }

  /** The buffer to append to, with room for at least this many bytes. */
  ByteBuffer reserve(int bytes) {
    if (tail.remaining() < bytes && tail.capacity() >= MEMORY_BYTES) {
      spill();
    }
    if (tail.remaining() < bytes) {
      tail =
          ByteBuffer.allocate(
                  Math.max(tail.position() + bytes, Math.min(MEMORY_BYTES, 4 * tail.capacity())))
              .put(tail.flip());
    }
    return tail;
  }

  /** Reads from the start. Nothing may be appended afterwards. */
  Reader reader() {
    if (file == null) {
      return new Reader(tail.duplicate().flip());
    }
    spill();
    return new Reader(ByteBuffer.allocate(MEMORY_BYTES / 4).flip());
  }

  final class Reader {
    private ByteBuffer window;
    private long filePosition;

    private Reader(ByteBuffer window) {
      this.window = window;
    }

    /** The buffer to read from, holding at least this many bytes. */
    ByteBuffer next(int bytes) {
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
    Closeables.closeQuietly(file);
  }

  private void spill() {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                folder.resolve("snapfeed-" + UUID.randomUUID()),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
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
            "Cannot keep a large commit's file list in %s: %s. Make room there; it takes about 200"
                + " bytes a file.",
            folder, SnapfeedException.rootMessage(cause)),
        cause);
  }
}
