package io.snapfeed.rows.format;

import io.snapfeed.value.RowField;
import io.snapfeed.value.RowJson;
import org.jspecify.annotations.Nullable;

/** The envelope as plain JSON, with no schema. */
public final class JsonRowFormat implements RowFormat {
  @Override
  public ChangeEncoder encoder(
      String topic, RowField row, @Nullable RowField key, ChangeSource source) {
    return new JsonEnvelope(
        new RowJson(row)::write, key == null ? null : new RowJson(key)::write, source);
  }
}
