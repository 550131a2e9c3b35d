package io.snapfeed.iceberg.storage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Fills a buffer from the middle of a file on each kind of storage, or throws. */
final class RangeReads {
  /**
   * The JDK copies each read through a native buffer of its size, and keeps that for the thread.
   */
  private static final int LOCAL_READ_BYTES = 256 << 10;

  private RangeReads() {}

  static void local(Path file, long position, ByteBuffer buffer) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      for (int done = 0; done < buffer.limit(); ) {
        int wanted = Math.min(LOCAL_READ_BYTES, buffer.limit() - done);
        int read = channel.read(buffer.slice(done, wanted), position + done);
        if (read < 0) {
          throw new EOFException();
        }
        done += read;
      }
    }
  }

  static void remote(InputFile file, long position, ByteBuffer buffer) throws IOException {
    try (SeekableInputStream stream = file.newStream()) {
      if (stream instanceof RangeReadable ranges) {
        ranges.readFully(position, buffer.array(), buffer.arrayOffset(), buffer.limit());
      } else {
        stream.seek(position);
        IOUtil.readFully(stream, buffer.array(), buffer.arrayOffset(), buffer.limit());
      }
    } catch (NoSuchKeyException e) {
      // S3FileIO translates this only for a read from the start to the end.
      throw new FileGoneException(file.location(), e);
    }
  }
}
