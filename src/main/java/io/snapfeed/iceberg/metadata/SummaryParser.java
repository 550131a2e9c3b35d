package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the summaries of one metadata file's snapshots, without an object for each value. */
final class SummaryParser {
  /** So many keys are counted only if no other summary shares them, and any more at once. */
  private static final int USUAL_KEYS = 64;

  private static final int KEY_BYTES = 48;

  private final JsonParser json;
  private final FieldNames names;
  private final Redaction redaction;
  private final HeapAllowance heap;
  private final Map<List<String>, PackedSummary.Model> models = new HashMap<>();
  private final List<String> keys = new ArrayList<>();

  private char[] values = new char[1024];
  private int[] ends = new int[32];
  private int length;

  /** The operation is not among the values. */
  record Summary(@Nullable String operation, Map<String, String> values) {
    static final Summary NONE = new Summary(null, Map.of());
  }

  SummaryParser(JsonParser json, Redaction redaction, HeapAllowance heap) {
    this.json = json;
    this.names = new FieldNames(json);
    this.redaction = redaction;
    this.heap = heap;
  }

  /** Reads the object at whose start the parser stands. */
  Summary read() throws IOException {
    String operation = null;
    keys.clear();
    length = 0;
    for (String name = names.first(); name != null; name = names.next()) {
      JsonToken token = json.currentToken();
      if (name.equals("operation")) {
        if (token != JsonToken.VALUE_STRING) {
          throw new JsonParseException(
              json, json.getParsingContext().pathAsPointer() + " is not a string");
        }
        heap.spend(0, json.getTextLength());
        operation = json.getText().intern();
      } else if (token.isStructStart()) {
        char[] text = heap.readTree(json).toString().toCharArray();
        add(name, text, 0, text.length);
      } else {
        add(name, json.getTextCharacters(), json.getTextOffset(), json.getTextLength());
      }
    }
    PackedSummary packed = model().with(values, ends);
    heap.spend(0, packed.characters());
    return new Summary(operation, packed);
  }

  private void add(String key, char[] text, int offset, int count) throws IOException {
    if (length + count > values.length) {
      int capacity = Math.max(length + count, values.length + values.length / 2);
      // With room for the copies that packing makes.
      heap.spend(2L * Character.BYTES * (capacity - values.length), 0);
      values = Arrays.copyOf(values, capacity);
    }
    if (keys.size() == ends.length) {
      ends = Arrays.copyOf(ends, 2 * ends.length);
    }
    System.arraycopy(text, offset, values, length, count);
    length += count;
    ends[keys.size()] = length;
    keys.add(key);
    if (keys.size() > USUAL_KEYS) {
      heap.spend(KEY_BYTES, key.length());
    }
  }

  private PackedSummary.Model model() throws IOException {
    PackedSummary.Model model = models.get(keys);
    if (model == null) {
      for (String key : keys.subList(0, Math.min(USUAL_KEYS, keys.size()))) {
        heap.spend(KEY_BYTES, key.length());
      }
      heap.spend((long) Character.BYTES * length + 4 * KEY_BYTES, 0);
      model = new PackedSummary.Model(keys, values, ends, redaction);
      models.put(model.keys(), model);
    }
    return model;
  }
}
