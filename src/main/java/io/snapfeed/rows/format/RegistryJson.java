package io.snapfeed.rows.format;

import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.registry.RowSubjects;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Passes JSON on, and reads Avro with the schema that a registry holds for it. Each record tells
 * which it is, since {@code rows.format} may have changed in the life of a topic.
 */
public final class RegistryJson implements StoredJson {
  private final @Nullable RowSubjects subjects;
  private final Map<SchemaId, Schema> schemas = new ConcurrentHashMap<>();

  /** The subjects are null if the settings name no registry. */
  public RegistryJson(@Nullable RowSubjects subjects) {
    this.subjects = subjects;
  }

  @Override
  public byte[] of(byte[] stored) {
    return SchemaId.of(stored)
        .filter(id -> id.framing() == SchemaId.Framing.CONFLUENT)
        .map(id -> decode(id, stored))
        .orElse(stored);
  }

  private byte[] decode(SchemaId id, byte[] stored) {
    Schema schema = schemas.computeIfAbsent(id, this::fetch);
    try {
      return AvroRowJson.of(schema, stored, id.frame().length);
    } catch (IOException | RuntimeException e) {
      // The cause may quote a value.
      throw notItsSchema(id);
    }
  }

  private Schema fetch(SchemaId id) {
    if (subjects == null) {
      throw new UsageException(
          "The row changes are in Avro. Set registry.url to the registry that has their schemas.");
    }
    try {
      return new Schema.Parser().parse(subjects.schemaOf(id));
    } catch (AvroRuntimeException e) {
      throw notItsSchema(id);
    }
  }

  private static ActionRequiredException notItsSchema(SchemaId id) {
    return new ActionRequiredException(
        "A row change is damaged, or the registry's schema %d did not write it. Check that registry.url is the one that the feed uses."
            .formatted(id.value()));
  }
}
