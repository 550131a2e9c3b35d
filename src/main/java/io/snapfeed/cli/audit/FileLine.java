package io.snapfeed.cli.audit;

import com.fasterxml.jackson.core.JsonGenerator;
import io.snapfeed.codec.FileJson;
import io.snapfeed.codec.Json;
import io.snapfeed.event.ContentFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;

/**
 * A file as one line of JSON, spelled as in records. One generator serves all lines, since there
 * may be millions.
 */
final class FileLine implements Function<ContentFile, byte[]> {
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final JsonGenerator json;

  FileLine() {
    try {
      json = Json.MAPPER.createGenerator(buffer).setRootValueSeparator(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] apply(ContentFile file) {
    try {
      buffer.reset();
      FileJson.write(file, json);
      json.flush();
      return buffer.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
