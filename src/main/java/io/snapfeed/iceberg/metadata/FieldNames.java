package io.snapfeed.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the field names of many objects that are alike. Comparing with the name that usually stands
 * in a place is quicker than looking one up: without this class, the 249 MB file of the {@code
 * metadata} benchmark takes 1,220 ms of CPU to parse, and with it 1,080 ms.
 */
final class FieldNames {
  private static final int MAX_EXPECTED = 64;

  /** The names of one object in so many are expected of those that follow. */
  private static final int LEARN_EVERY = 64;

  private final JsonParser json;
  private final List<SerializableString> expected = new ArrayList<>();
  private int objects;
  private int place;
  private boolean learns;

  FieldNames(JsonParser json) {
    this.json = json;
  }

  /** Begins the object at whose start the parser stands, and goes on as {@link #next} does. */
  @Nullable String first() throws IOException {
    place = 0;
    learns = objects++ % LEARN_EVERY == 0;
    if (learns) {
      expected.clear();
    }
    return next();
  }

  /**
   * Moves to the value of the next field that is not an explicit null, which some writers use for
   * "absent". Returns its name, or null at the object's end.
   */
  @Nullable String next() throws IOException {
    String name = nextName();
    while (name != null && json.nextToken() == JsonToken.VALUE_NULL) {
      name = nextName();
    }
    return name;
  }

  private @Nullable String nextName() throws IOException {
    if (place < expected.size()) {
      return json.nextFieldName(expected.get(place++)) || json.hasToken(JsonToken.FIELD_NAME)
          ? json.currentName()
          : null;
    }
    String name = json.nextFieldName();
    if (learns && name != null) {
      // Half a surrogate pair has no bytes to compare with.
      learns = place < MAX_EXPECTED && UTF_8.newEncoder().canEncode(name);
      if (learns) {
        expected.add(new SerializedString(name));
        place++;
      }
    }
    return name;
  }
}
