package io.snapfeed.iceberg.avro;

import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * libdeflate, which is much faster than the JDK's zlib but needs room for a whole block, and is not
 * built for every platform. For one thread.
 */
final class NativeInflater implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NativeInflater.class);
  private static final boolean AVAILABLE = isAvailable();

  private @Nullable LibdeflateDecompressor decompressor;

  /** The inflated length; empty without the library, for too small a buffer or a damaged block. */
  OptionalInt inflate(byte[] compressed, byte[] buffer) {
    if (!AVAILABLE) {
      return OptionalInt.empty();
    } else if (decompressor == null) {
      decompressor = new LibdeflateDecompressor();
    }
    try {
      return OptionalInt.of(
          decompressor
              .deflateDecompressEx(compressed, 0, compressed.length, buffer, 0, buffer.length)
              .outputBytesProduced());
    } catch (LibdeflateException e) {
      return OptionalInt.empty();
    }
  }

  @Override
  public void close() {
    if (decompressor != null) {
      decompressor.close();
    }
  }

  private static boolean isAvailable() {
    try {
      new LibdeflateDecompressor().close();
      return true;
    } catch (LinkageError e) {
      LOG.debug("libdeflate cannot be loaded, so the JDK inflates manifests", e);
      return false;
    }
  }
}
