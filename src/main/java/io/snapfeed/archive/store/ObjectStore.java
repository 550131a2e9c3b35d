package io.snapfeed.archive.store;

import java.util.List;
import java.util.Optional;

/**
 * Named byte arrays under one root. Keys are relative, with {@code /} between folders. A reader
 * never sees half an object. Implementations are safe for use by many threads, and fail with a
 * {@link io.snapfeed.error.SnapfeedException} that names the object.
 */
public interface ObjectStore extends AutoCloseable {
  /**
   * Returns the object, or empty if there is none. One larger than the limit is refused as corrupt.
   */
  Optional<byte[]> read(String key, int maxBytes);

  /**
   * Stores the object unless the key is taken, and says whether it did. Of several racing writers,
   * one wins.
   */
  boolean create(String key, byte[] bytes);

  void replace(String key, byte[] bytes);

  /**
   * The names of the objects and folders directly in a folder, sorted; empty if there is no such
   * folder.
   */
  List<String> list(String folder);

  /** The object's full location, for messages. */
  String locate(String key);

  @Override
  default void close() {}
}
