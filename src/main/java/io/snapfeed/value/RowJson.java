package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamWriteFeature;

/** Writes the values of one field, or whole rows, as plain JSON. Safe for use by many threads. */
public final class RowJson {
  /** Makes generators that spell numbers as {@link RowText} does. */
  public static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final RowField field;
  private final RowJson[] children;

  /** What comes before each field's value in a struct. */
  private final byte[][] labels;

  public RowJson(RowField field) {
    this.field = field;
    this.children = field.children().stream().map(RowJson::new).toArray(RowJson[]::new);
    this.labels = new byte[children.length][];
    JsonBytes label = new JsonBytes();
    for (int i = 0; i < labels.length; i++) {
      labels[i] =
          (i == 0 ? label : label.add(','))
              .add(JsonBytes.quoted(field.child(i).name()))
              .add(':')
              .take();
    }
  }

  /** Reads one value, with its presence. */
  public void write(RowReader in, JsonBytes json) {
    if (!in.readPresence()) {
      json.add(NULL);
      return;
    }
    switch (field.kind()) {
      case BOOLEAN -> json.add(in.readBoolean() ? TRUE : FALSE);
      case INT -> json.addNumber(in.readInt());
      case LONG -> json.addNumber(in.readLong());
      case FLOAT, DOUBLE -> writeFloating(RowText.ofPresent(field, in), json);
      case STRING -> {
        int length = in.readCount();
        json.addString(in.array(), in.pass(length), length);
      }
      case VARIANT -> json.add(in.readBytes());
      case STRUCT -> writeStruct(in, json);
      case LIST, MAP -> writeCollection(in, json);
      default -> {
        json.add('"');
        AsciiValues.write(field, in, json);
        json.add('"');
      }
    }
  }

  /** Reads one value, with its presence, and returns its JSON. */
  public String text(RowReader in) {
    JsonBytes json = new JsonBytes();
    write(in, json);
    return new String(json.take(), UTF_8);
  }

  /** JSON has no number for NaN or an infinity, which are the ones that end in a letter. */
  private static void writeFloating(String text, JsonBytes json) {
    json.add(text.charAt(text.length() - 1) <= '9' ? text.getBytes(UTF_8) : JsonBytes.quoted(text));
  }

  private void writeStruct(RowReader in, JsonBytes json) {
    json.add('{');
    for (int i = 0; i < children.length; i++) {
      children[i].write(in, json.add(labels[i]));
    }
    json.add('}');
  }

  private void writeCollection(RowReader in, JsonBytes json) {
    boolean isObject = field.kind() == ValueKind.MAP && field.child(0).kind() == ValueKind.STRING;
    json.add(isObject ? '{' : '[');
    for (int left = in.readCount(); left > 0; left--) {
      if (field.kind() == ValueKind.LIST) {
        children[0].write(in, json);
      } else if (isObject) {
        json.add(JsonBytes.quoted(requireNonNull(RowText.of(field.child(0), in))));
        children[1].write(in, json.add(':'));
      } else {
        children[0].write(in, json.add('['));
        children[1].write(in, json.add(','));
        json.add(']');
      }
      if (left > 1) {
        json.add(',');
      }
    }
    json.add(isObject ? '}' : ']');
  }
}
