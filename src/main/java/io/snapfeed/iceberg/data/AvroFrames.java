package io.snapfeed.iceberg.data;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Passes an Avro container file on, and checks each length of its header and blocks first. Avro's
 * reader allocates whatever these claim, so one damaged byte could exhaust the heap.
 */
final class AvroFrames extends InputStream {
  private final FileWindow in;
  private final long fileBytes;
  private final BinaryDecoder numbers;
  private long checkedUntil;

  AvroFrames(FileWindow in, long fileBytes) throws IOException {
    this.in = in;
    this.fileBytes = fileBytes;
    this.numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    in.seek(DataFileConstants.MAGIC.length);
    for (long entries = numbers.readMapStart(); entries > 0; entries = numbers.mapNext()) {
      for (long texts = 2 * entries; texts > 0; texts--) {
        skipClaimedBytes();
      }
    }
    endFrameAndReturnTo(0);
  }

  @Override
  public int read() throws IOException {
    checkNextBlock();
    return in.read();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    checkNextBlock();
    long checked = checkedUntil - in.getPos();
    return checked == 0 ? -1 : in.read(into, offset, (int) Math.min(length, checked));
  }

  @Override
  public void close() {
    in.close();
  }

  private void checkNextBlock() throws IOException {
    long start = in.getPos();
    if (start == checkedUntil && start < fileBytes) {
      numbers.readLong(); // The number of rows.
      skipClaimedBytes();
      endFrameAndReturnTo(start);
    }
  }

  private void skipClaimedBytes() throws IOException {
    long claimed = numbers.readLong();
    if (claimed > fileBytes - in.getPos()) {
      throw new EOFException();
    } else if (claimed < 0 || claimed > SystemLimitException.MAX_DECOMPRESS_LENGTH) {
      throw new SystemLimitException("A block or header claims " + claimed + " bytes");
    }
    in.seek(in.getPos() + claimed);
  }

  private void endFrameAndReturnTo(long start) {
    checkedUntil = in.getPos() + DataFileConstants.SYNC_SIZE;
    in.seek(start);
  }
}
