package io.snapfeed.iceberg.storage;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Turns the failures of a stream from storage into errors that name its file. */
final class StorageStream extends InputStream {
  private final InputStream stream;
  private final String location;
  private FileIOPool.@Nullable Lease lease;

  StorageStream(InputStream stream, String location, FileIOPool.@Nullable Lease lease) {
    this.stream = stream;
    this.lease = lease;
    this.location = location;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    try {
      return length == 0 ? 0 : stream.read(buffer, offset, length);
    } catch (IOException | RuntimeException e) {
      if (StorageErrors.meansEmptyObject(e)) {
        return -1;
      }
      throw StorageErrors.explain("read", location, e);
    }
  }

  @Override
  public void close() {
    Closeables.closeQuietly(stream);
    Closeables.closeQuietly(lease);
    lease = null;
  }
}
