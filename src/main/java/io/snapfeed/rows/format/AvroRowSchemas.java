package io.snapfeed.rows.format;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/**
 * The Avro schemas of a topic's keys and values. An optional field is a union that starts with
 * null, and has null as its default. A record inside a row is named for its path, so that no other
 * column's change renames it.
 */
final class AvroRowSchemas {
  /** A property of a field whose own name is illegal in Avro, as in Iceberg's Avro files. */
  static final String OWN_NAME = "iceberg-field-name";

  /** The property from which Connect's Avro converters take a logical type. */
  static final String CONNECT_NAME = "connect.name";

  /** The logical type of an array of entries, as in Iceberg's Avro files. */
  static final String MAP = "map";

  private AvroRowSchemas() {}

  /** Takes a type from {@link EnvelopeTypes#key}. */
  static Schema key(String topic, RowField key) {
    return record(key, SchemaNames.namespace(topic), "Key");
  }

  /** Takes a type from {@link EnvelopeTypes#envelope}. */
  static Schema envelope(String topic, RowField envelope) {
    String namespace = SchemaNames.namespace(topic);
    Schema row = record(envelope.child(1), namespace, "Value");
    List<Schema.Field> fields = new ArrayList<>();
    for (RowField field : envelope.children()) {
      Schema type =
          switch (field.name()) {
            case "before", "after" -> row;
            case "source" -> record(field, EnvelopeTypes.SOURCE_NAMESPACE, "Source");
            default -> present(field, namespace, "Value");
          };
      fields.add(field(field.name(), field, type));
    }
    return Schema.createRecord("Envelope", null, namespace, /* isError= */ false, fields);
  }

  private static Schema record(RowField struct, String path, String name) {
    List<String> names = SchemaNames.ofFields(struct);
    List<Schema.Field> fields = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      RowField child = struct.child(i);
      fields.add(field(names.get(i), child, present(child, path + "." + names.get(i), name)));
    }
    return Schema.createRecord(name, null, path, /* isError= */ false, fields);
  }

  private static Schema.Field field(String name, RowField field, Schema present) {
    Schema.Field declared =
        field.required()
            ? new Schema.Field(name, present)
            : new Schema.Field(name, orNull(present), null, Schema.Field.NULL_DEFAULT_VALUE);
    if (!name.equals(field.name())) {
      declared.addProp(OWN_NAME, field.name());
    }
    return declared;
  }

  /** An unknown is a union of null alone, which the union of any later type can read. */
  private static Schema orNull(Schema present) {
    return present.getType() == Schema.Type.NULL
        ? Schema.createUnion(present)
        : Schema.createUnion(Schema.create(Schema.Type.NULL), present);
  }

  /** The type of the field's values that are not null. */
  private static Schema present(RowField field, String path, String recordName) {
    return switch (field.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case UNKNOWN -> Schema.create(Schema.Type.NULL);
      case DECIMAL ->
          LogicalTypes.decimal(field.precision(), field.scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIME -> time(LogicalTypes.timeMicros(), ValueKind.TIME);
      case TIMESTAMP -> time(LogicalTypes.localTimestampMicros(), ValueKind.TIMESTAMP);
      case TIMESTAMPTZ -> time(LogicalTypes.timestampMicros(), ValueKind.TIMESTAMP);
      case TIMESTAMP_NS -> time(LogicalTypes.localTimestampNanos(), ValueKind.TIMESTAMP_NS);
      case TIMESTAMPTZ_NS -> time(LogicalTypes.timestampNanos(), ValueKind.TIMESTAMP_NS);
      case UUID ->
          inConnectAs(
              ValueKind.UUID, LogicalTypes.uuid().addToSchema(Schema.create(Schema.Type.STRING)));
      case VARIANT -> inConnectAs(ValueKind.VARIANT, Schema.create(Schema.Type.STRING));
      case STRUCT -> record(field, path, recordName);
      case LIST ->
          Schema.createArray(orNull(present(field.child(0), path + ".element", recordName)));
      case MAP -> map(field, path, recordName);
    };
  }

  private static Schema map(RowField map, String path, String recordName) {
    if (map.child(0).kind() == ValueKind.STRING) {
      return Schema.createMap(orNull(present(map.child(1), path + ".value", recordName)));
    }
    Schema entries = Schema.createArray(record(map, path, recordName));
    entries.addProp(LogicalType.LOGICAL_TYPE_PROP, MAP);
    return entries;
  }

  private static Schema time(LogicalType type, ValueKind inConnect) {
    return inConnectAs(inConnect, type.addToSchema(Schema.create(Schema.Type.LONG)));
  }

  private static Schema inConnectAs(ValueKind kind, Schema schema) {
    schema.addProp(CONNECT_NAME, requireNonNull(ConnectSchemas.logicalNameOf(kind)));
    return schema;
  }
}
