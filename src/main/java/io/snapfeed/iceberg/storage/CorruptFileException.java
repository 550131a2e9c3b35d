package io.snapfeed.iceberg.storage;

import io.snapfeed.error.ActionRequiredException;
import org.jspecify.annotations.Nullable;

/** A table's file was read, and is not what Iceberg's specification allows. */
public final class CorruptFileException extends ActionRequiredException {
  public CorruptFileException(String location, String why, @Nullable Throwable cause) {
    super(
        "Cannot read %s: %s. Restore the file, or leave the table out with tables.exclude."
            .formatted(location, why),
        cause);
  }
}
