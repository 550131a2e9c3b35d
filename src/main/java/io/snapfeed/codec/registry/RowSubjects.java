package io.snapfeed.codec.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.SchemaId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The subjects of row topics, whose schemas follow their tables'. Every call asks the registry.
 * Safe for use by many threads.
 */
public final class RowSubjects {
  private static final Logger LOG = LoggerFactory.getLogger(RowSubjects.class);

  private final RegistryHttp http;
  private final boolean registers;

  /** By subject, the schema that was last logged for the operator to register. */
  private final Map<String, String> logged = new ConcurrentHashMap<>();

  RowSubjects(RegistryHttp http, boolean registers) {
    this.http = http;
    this.registers = registers;
  }

  /** Registers the schema under the subject, or looks it up if somebody else registers. */
  public SchemaId idOf(String subject, String schema) {
    RegistryAnswer answer = registers ? register(subject, schema) : lookUp(subject, schema);
    return new SchemaId(SchemaId.Framing.CONFLUENT, SchemaRegistry.id(answer));
  }

  public String schemaOf(SchemaId id) {
    RegistryAnswer answer = http.get("read the schema " + id.value(), "/schemas/ids/" + id.value());
    if (answer.isNotFound()) {
      throw answer.refusal("Check that registry.url is the one that the feed uses.");
    }
    return answer.field("schema", JsonNode::isTextual).textValue();
  }

  private RegistryAnswer register(String subject, String schema) {
    RegistryAnswer answer =
        http.post(
            "register the table's schema under " + subject,
            SchemaRegistry.path(subject) + "/versions",
            SchemaRegistry.request(schema));
    if (answer.status() == 409) {
      throw answer.refusal(
          "The subject holds a schema that the new schema is not compatible with. This happens, for"
              + " example, when a column's name is used again with another type. Make sure that the"
              + " topic's consumers can take the change, and set the subject's compatibility to"
              + " NONE. The table's row changes then continue.");
    }
    if (answer.status() == 403 || answer.status() == 422) {
      logOnce(subject, schema);
      throw answer.refusal(
          "Allow writes to the subject. Or register the schema yourself (the feed has logged it)"
              + " and set registry.register=false.");
    }
    return answer;
  }

  private RegistryAnswer lookUp(String subject, String schema) {
    RegistryAnswer answer =
        http.post(
            "look up the table's schema under " + subject,
            SchemaRegistry.path(subject),
            SchemaRegistry.request(schema));
    if (answer.isNotFound()) {
      logOnce(subject, schema);
      throw answer.refusal(
          "Register the schema under the subject (the feed has logged it), or set"
              + " registry.register=true.");
    }
    return answer;
  }

  /** A schema is too long for a table's status. */
  private void logOnce(String subject, String schema) {
    if (!schema.equals(logged.put(subject, schema))) {
      LOG.warn("The subject {} needs this schema: {}", subject, schema);
    }
  }
}
