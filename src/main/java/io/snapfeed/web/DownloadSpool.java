package io.snapfeed.web;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.memory.ScratchFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps downloads in scratch files, compressed, for as long as their readers take. */
final class DownloadSpool {
  private static final int FASTEST = 1;

  /** Writes a download's body. */
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  private final Path folder;
  private final AtomicLong freeBytes;

  DownloadSpool(Path folder, long maxBytes) {
    this.folder = folder;
    this.freeBytes = new AtomicLong(maxBytes);
  }

  /** The body takes its share of the spool until it is closed. */
  Stored store(Body body) {
    try {
      Stored stored = new Stored();
      try (OutputStream out = new ZstdOutputStreamNoFinalizer(stored.new Sink(), FASTEST)) {
        body.writeTo(out);
      } catch (IOException | RuntimeException e) {
        stored.close();
        throw e;
      }
      return stored;
    } catch (IOException e) {
      throw new RetryLaterException(
          "Cannot keep the download in %s: %s. Try again later, or use `snapfeed replay` or `snapfeed diff`."
              .formatted(folder, SnapfeedException.rootMessage(e)),
          e);
    }
  }

  /** One download's body. */
  final class Stored implements Closeable {
    private final FileChannel file;
    private long bytes;

    private Stored() throws IOException {
      file = ScratchFile.openIn(folder);
    }

    /** Copies the body, once. */
    void transferTo(OutputStream out) throws IOException {
      try (InputStream in =
          new ZstdInputStreamNoFinalizer(Channels.newInputStream(file.position(0)))) {
        in.transferTo(out);
      }
    }

    @Override
    public void close() throws IOException {
      freeBytes.addAndGet(bytes);
      bytes = 0;
      file.close();
    }

    private final class Sink extends OutputStream {
      private final OutputStream out = Channels.newOutputStream(file);

      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] source, int offset, int length) throws IOException {
        bytes += length;
        if (freeBytes.addAndGet(-length) < 0) {
          throw new IOException("the space for downloads is full");
        }
        out.write(source, offset, length);
      }
    }
  }
}
