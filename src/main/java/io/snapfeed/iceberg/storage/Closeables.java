package io.snapfeed.iceberg.storage;

import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Closes what was only read from, or is being given up, so that a failure changes nothing. */
public final class Closeables {
  private Closeables() {}

  /** Ignores whatever is not {@link AutoCloseable}, as a plug-in's catalog may not be. */
  public static void closeQuietly(@Nullable Object resource) {
    if (resource instanceof AutoCloseable closeable) {
      try {
        closeable.close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Closeables.class).debug("Cannot close {}", resource.getClass(), e);
      }
    }
  }
}
