package io.snapfeed.rows.format;

import io.snapfeed.value.RowField;
import org.jspecify.annotations.Nullable;

/** One encoding of row changes. Safe for use by many threads. */
public interface RowFormat {
  /**
   * Prepares to encode one commit's changes. It may ask a registry, and fails only with a {@link
   * io.snapfeed.error.SnapfeedException}.
   *
   * @param key the type of the keys; null if the table has none
   */
  ChangeEncoder encoder(String topic, RowField row, @Nullable RowField key, ChangeSource source);
}
