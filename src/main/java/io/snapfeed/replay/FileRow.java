package io.snapfeed.replay;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.snapfeed.codec.FileJson;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
import io.snapfeed.replay.files.LazyList;
import java.io.IOException;
import java.util.List;

/**
 * A file in a listing, spelled as in the feed's records.
 *
 * @param action {@code live}, {@code added}, {@code removed} or {@code updated}
 */
public record FileRow(String action, ContentFile file) implements JsonSerializable {
  /** The removed files, then the added and the updated ones. It copies none of them. */
  public static List<FileRow> of(FileLists files) {
    int removed = files.removed().size();
    int changed = removed + files.added().size();
    return new LazyList<>(
        files.size(),
        index ->
            index < removed
                ? new FileRow("removed", files.removed().get(index))
                : index < changed
                    ? new FileRow("added", files.added().get(index - removed))
                    : new FileRow("updated", files.updated().get(index - changed)));
  }

  @Override
  public void serialize(JsonGenerator json, SerializerProvider serializers) throws IOException {
    json.writeStartObject();
    json.writeStringField("action", action);
    json.writeFieldName("file");
    FileJson.write(file, json);
    json.writeEndObject();
  }

  @Override
  public void serializeWithType(
      JsonGenerator json, SerializerProvider serializers, TypeSerializer type) throws IOException {
    serialize(json, serializers);
  }
}
