package io.snapfeed.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.AvroEncoder;
import io.snapfeed.codec.AvroSchema;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.WriterSchemas;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A schema registry, which is not contacted before it is needed. Safe for use by many threads. */
public final class SchemaRegistry implements WriterSchemas {
  private final RegistryHttp http;
  private final Map<SchemaId, String> schemas = new ConcurrentHashMap<>();

  /**
   * Prepares calls to the first of the URLs that answers.
   *
   * @param headers sent with every request, such as {@code Authorization}
   * @param scrub removes secrets from what the registry says
   */
  public SchemaRegistry(
      List<URI> urls, Map<String, String> headers, Duration timeout, UnaryOperator<String> scrub) {
    this.http = new RegistryHttp(urls, headers, timeout, scrub);
  }

  /**
   * Registers this release's schema under the subject on first use. While that is refused, an
   * earlier release's is looked up.
   */
  public AvroEncoder.Subject registering(String subject) {
    int own = Collections.max(AvroSchema.widths());
    return new SubjectSchemas(
        width -> width == own ? register(subject) : lookUp(subject, width), Clock.systemUTC());
  }

  /** Looks up the schemas that somebody else has registered under the subject. */
  public AvroEncoder.Subject lookingUp(String subject) {
    return new SubjectSchemas(width -> lookUp(subject, width), Clock.systemUTC());
  }

  /** The subjects of row topics. Unless it registers their schemas, it only looks them up. */
  public RowSubjects rowSubjects(boolean registers) {
    return new RowSubjects(http, registers);
  }

  @Override
  public Optional<String> find(SchemaId id) {
    return id.framing() == SchemaId.Framing.CONFLUENT
        ? Optional.ofNullable(schemas.computeIfAbsent(id, this::fetch))
        : Optional.empty();
  }

  private @Nullable String fetch(SchemaId id) {
    RegistryAnswer answer = http.get("read the schema " + id.value(), "/schemas/ids/" + id.value());
    if (answer.isNotFound()) {
      return null;
    }
    // A registry that was set up anew gives the old ids to other schemas.
    String schema = answer.field("schema", JsonNode::isTextual).textValue();
    return AvroSchema.isOfAnyRelease(schema) ? schema : null;
  }

  private int register(String subject) {
    RegistryAnswer answer =
        http.post(
            "register the schema under " + subject,
            path(subject) + "/versions",
            request(AvroSchema.text()));
    if (answer.status() == 409) {
      throw answer.refusal(
          "The subject holds a schema that the feed's schema is not compatible with. Name another"
              + " subject in registry.subject.");
    }
    if (answer.status() == 403 || answer.status() == 422) {
      throw answer.refusal(
          "Allow writes to the subject, or register schemas/events.avsc yourself and set"
              + " registry.register=false.");
    }
    return id(answer);
  }

  private int lookUp(String subject, int width) {
    RegistryAnswer answer =
        http.post(
            "look up the schema under " + subject, path(subject), request(AvroSchema.text(width)));
    if (answer.isNotFound()) {
      throw answer.refusal(
          "Register this release's schemas/events.avsc under the subject, or set"
              + " registry.register=true.");
    }
    return id(answer);
  }

  static int id(RegistryAnswer answer) {
    return answer.field("id", JsonNode::isInt).intValue();
  }

  static byte[] request(String schema) {
    return Json.write(Map.of("schema", schema));
  }

  static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }
}
