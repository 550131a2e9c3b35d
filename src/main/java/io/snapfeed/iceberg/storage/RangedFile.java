package io.snapfeed.iceberg.storage;

import java.nio.ByteBuffer;

/** A file that is read in pieces. It holds nothing open, so each read has current credentials. */
public record RangedFile(Storage storage, String location, long length) {
  /** Reads exactly so many bytes, by one request. It fails as {@link Storage#open} does. */
  public void read(long position, byte[] into, int offset, int count) {
    if (count > 0) {
      storage.read(this, position, ByteBuffer.wrap(into, offset, count).slice());
    }
  }
}
