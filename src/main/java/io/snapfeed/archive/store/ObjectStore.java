package io.snapfeed.archive.store;

import io.snapfeed.error.CorruptLogException;
import java.util.List;
import java.util.Optional;

/**
 * Named byte arrays under one root. Keys are relative, with {@code /} between folders. A reader
 * never sees half an object. Implementations are safe for use by many threads, and fail with a
 * {@link io.snapfeed.error.SnapfeedException} that names the object.
 */
public interface ObjectStore extends AutoCloseable {
  /** Returns the object, or empty if there is none. One over the limit is refused as corrupt. */
  Optional<byte[]> read(String key, int maxBytes);

  /** Reads an object that a listing has shown. */
  default byte[] readListed(String key, int maxBytes) {
    return read(key, maxBytes)
        .orElseThrow(
            () -> new CorruptLogException(locate(key) + " was deleted while it was being read."));
  }

  /**
   * Stores the object unless the key is taken, and says whether it did. Of several racing writers,
   * one wins.
   */
  boolean create(String key, byte[] bytes);

  void replace(String key, byte[] bytes);

  /** The sorted names of the objects and folders directly in a folder, which need not exist. */
  List<String> list(String folder);

  /** The object's full location, for messages. */
  String locate(String key);

  /** The refusal of an object that is larger than any that the feed writes. */
  default CorruptLogException tooLarge(String key, int maxBytes) {
    return new CorruptLogException(
        locate(key) + " is corrupt: it is larger than the limit of " + maxBytes + " bytes.");
  }

  @Override
  default void close() {}
}
