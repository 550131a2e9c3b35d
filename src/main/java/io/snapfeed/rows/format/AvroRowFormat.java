package io.snapfeed.rows.format;

import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.registry.RowSubjects;
import io.snapfeed.rows.format.AvroEnvelope.Framed;
import io.snapfeed.value.RowField;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Avro in Confluent's framing, with the subjects {@code TOPIC-key} and {@code TOPIC-value}. */
public final class AvroRowFormat implements RowFormat {
  private final RowSubjects subjects;

  /** By subject. The registry is asked again only when the type changes. */
  private final Map<String, Registered> latest = new ConcurrentHashMap<>();

  private record Registered(RowField type, SchemaId id) {}

  public AvroRowFormat(RowSubjects subjects) {
    this.subjects = subjects;
  }

  @Override
  public ChangeEncoder encoder(
      String topic, RowField row, @Nullable RowField key, ChangeSource source) {
    byte[] valueFrame =
        frame(
            topic + "-value",
            EnvelopeTypes.envelope(row),
            type -> AvroRowSchemas.envelope(topic, type));
    Framed keys =
        key == null
            ? null
            : new Framed(
                key,
                frame(
                    topic + "-key",
                    EnvelopeTypes.key(key),
                    type -> AvroRowSchemas.key(topic, type)));
    return new AvroEnvelope(new Framed(row, valueFrame), keys, source);
  }

  /** It holds no lock while it asks, so a silent registry delays only the tables that need it. */
  private byte[] frame(String subject, RowField type, Function<RowField, Schema> schema) {
    Registered known = latest.get(subject);
    if (known == null || !known.type().equals(type)) {
      known = new Registered(type, subjects.idOf(subject, schema.apply(type).toString()));
      latest.put(subject, known);
    }
    return known.id().frame();
  }
}
