package io.snapfeed.iceberg.catalog.remote;

import io.snapfeed.error.ActionRequiredException;
import org.jspecify.annotations.Nullable;

/** The catalog knows who asks, and refuses this one request. Others may succeed. */
public final class DeniedException extends ActionRequiredException {
  public DeniedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
