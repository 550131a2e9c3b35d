package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/**
 * The Avro schema of the events topic.
 *
 * <p>Within a format version it grows in one way only: by fields with defaults at the end of the
 * outermost record. Each release's record therefore begins with the bytes that every earlier
 * release would have written, and a reader needs neither the writer's schema nor a registry.
 */
public final class AvroSchema {
  private static final String TEXT = load();
  private static final Schema PARSED = new Schema.Parser().parse(TEXT);
  private static final SchemaId ID = idOf(PARSED);

  private static final List<Integer> WIDTHS = List.of(36, PARSED.getFields().size());

  private static final Map<SchemaId, Schema> KNOWN =
      WIDTHS.stream()
          .map(AvroSchema::firstFields)
          .collect(toUnmodifiableMap(AvroSchema::idOf, schema -> schema));

  private AvroSchema() {}

  /** The contents of {@code schemas/events.avsc}. */
  public static String text() {
    return TEXT;
  }

  /** The schema of the release that had so many fields, as that release registered it. */
  public static String text(int width) {
    return width == PARSED.getFields().size() ? TEXT : firstFields(width).toString();
  }

  /** How many fields each release has had, from the first to this one. */
  public static List<Integer> widths() {
    return WIDTHS;
  }

  /** The fingerprint of this release's schema. */
  public static SchemaId id() {
    return ID;
  }

  /** Whether the text is the schema of this release, of an earlier one or of a later one. */
  public static boolean isOfAnyRelease(String text) {
    try {
      Schema other = new Schema.Parser().parse(text);
      return other.getType() == Schema.Type.RECORD
          && other.getFullName().equals(PARSED.getFullName());
    } catch (AvroRuntimeException e) {
      return false;
    }
  }

  static Schema parsed() {
    return PARSED;
  }

  /** The schema of this release or an earlier one that has this fingerprint. */
  static Optional<Schema> known(SchemaId id) {
    return Optional.ofNullable(KNOWN.get(id));
  }

  /** Whether the records of some release end after this many fields. */
  static boolean mayEndAfter(int fields) {
    return WIDTHS.contains(fields);
  }

  /**
   * How many fields a schema must have to hold these values. A record can do without its hints for
   * a restore, so they never stop a feed whose registry has an earlier schema.
   */
  static int widthFor(JsonNode values) {
    List<Schema.Field> fields = PARSED.getFields();
    int width = fields.size();
    while (width > WIDTHS.get(0) && !isNeeded(fields.get(width - 1).name(), values)) {
      width--;
    }
    return width;
  }

  private static boolean isNeeded(String field, JsonNode values) {
    return values.hasNonNull(field) && !field.equals(RecordFields.RESTORE_HINTS);
  }

  private static Schema firstFields(int count) {
    List<Schema.Field> fields =
        PARSED.getFields().stream()
            .limit(count)
            .map(field -> new Schema.Field(field, field.schema()))
            .toList();
    return Schema.createRecord(
        PARSED.getName(), PARSED.getDoc(), PARSED.getNamespace(), /* isError= */ false, fields);
  }

  private static SchemaId idOf(Schema schema) {
    return new SchemaId(
        SchemaId.Framing.SINGLE_OBJECT, SchemaNormalization.parsingFingerprint64(schema));
  }

  private static String load() {
    try (InputStream in =
        AvroSchema.class.getResourceAsStream("/io/snapfeed/schemas/events.avsc")) {
      return new String(
          requireNonNull(in, "events.avsc is not on the class path").readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
