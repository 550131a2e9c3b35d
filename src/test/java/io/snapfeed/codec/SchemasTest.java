package io.snapfeed.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.event.Change;
import io.snapfeed.event.Content;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Reason;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.rows.RowOp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class SchemasTest {
  private final JsonNode events = PublishedSchemas.read("events.schema.json");

  @Test
  void theJsonSchemaNamesEveryField() {
    for (FeedRecord record : SampleRecords.all()) {
      PublishedSchemas.assertValid(PublishedSchemas.closed("events"), Encoding.JSON.encode(record));
    }
  }

  @Test
  void itAcceptsALaterReleaseButNotAWrongRecord() throws IOException {
    ObjectNode record =
        (ObjectNode) Json.MAPPER.readTree(Encoding.JSON.encode(SampleRecords.full()));
    record.put("type", "view.replaced").put("later", 1);
    assertThat(PublishedSchemas.open("events").validate(record)).isEmpty();
    assertThat(PublishedSchemas.closed("events").validate(record)).hasSize(2);

    record.put("table", 7).remove("added");
    assertThat(PublishedSchemas.open("events").validate(record)).hasSize(2);
  }

  @Test
  void theKnownValuesAreThoseOfTheModel() {
    assertValues(events.at("/properties/type"), EventType.values());
    assertValues(events.at("/properties/change"), Change.values());
    assertValues(events.at("/properties/reason"), Reason.values());
    assertValues(events.at("/definitions/ContentFile/properties/content"), Content.values());
    assertValues(
        PublishedSchemas.read("status.schema.json").at("/properties/state"),
        TableStatus.State.values());
    JsonNode rows = PublishedSchemas.read("rows.schema.json");
    assertValues(rows.at("/properties/op"), RowOp.values());
    assertValues(rows.at("/definitions/Source/properties/change"), Change.values());
    assertValues(
        PublishedSchemas.read("row-commits.schema.json").at("/properties/counts/propertyNames"),
        RowOp.values());
    assertValues(
        PublishedSchemas.read("row-status.schema.json").at("/properties/state"),
        StageStatus.State.values());
  }

  @Test
  void avroAndJsonHaveTheSameFieldsInTheSameOrder() {
    assertSameFields(AvroSchema.parsed(), events);
  }

  @Test
  void everyReferenceInTheAsyncApiDocumentResolves() {
    JsonNode document = PublishedSchemas.read("asyncapi.yaml");

    assertThat(document.findValuesAsText("$ref"))
        .isNotEmpty()
        .allSatisfy(
            ref ->
                assertThat(
                        ref.startsWith("#")
                            ? document.at(ref.substring(1))
                            : PublishedSchemas.read(ref))
                    .as(ref)
                    .isNotEmpty());
    assertThat(document.findValuesAsText("contentType"))
        .containsAll(
            Stream.of(Encoding.values())
                .map(encoding -> encoding.encoder().contentType())
                .toList());
  }

  @Test
  void theClientJarHasTheLibraryVersionsThatAreTestedHere() throws IOException {
    String main = Files.readString(Path.of("pom.xml"));
    String client = Files.readString(Path.of("client", "pom.xml"));

    assertThat(
            Stream.of(
                    "snapfeed-client",
                    "kafka-clients",
                    "jackson-databind",
                    "avro",
                    "slf4j-api",
                    "jspecify")
                .map(name -> version(client, name)))
        .containsExactly(
            version(main, "snapfeed"),
            first(main, "<kafka.version>(.+?)<"),
            version(main, "jackson-bom"),
            version(main, "avro"),
            version(main, "slf4j-api"),
            version(main, "jspecify"));
  }

  private static String version(String pom, String artifact) {
    return first(pom, ">" + artifact + "</artifactId>\\s*<version>(.+?)<");
  }

  private static String first(String text, String regex) {
    return Pattern.compile(regex).matcher(text).results().findFirst().orElseThrow().group(1);
  }

  private void assertSameFields(Schema avro, JsonNode json) {
    assertThat(avro.getFields().stream().map(Schema.Field::name))
        .containsExactlyElementsOf(
            json.get("properties").properties().stream().map(Map.Entry::getKey).toList());
    for (Schema.Field field : avro.getFields()) {
      Schema type = field.schema().isUnion() ? field.schema().getTypes().get(1) : field.schema();
      type = type.getType() == Schema.Type.ARRAY ? type.getElementType() : type;
      if (type.getType() == Schema.Type.RECORD) {
        assertSameFields(type, events.at("/definitions/" + type.getName()));
      }
    }
  }

  private static void assertValues(JsonNode schema, Object[] values) {
    assertThat(schema.get("examples"))
        .map(JsonNode::textValue)
        .containsExactlyElementsOf(
            Stream.of(values)
                .map(Object::toString)
                .filter(value -> !value.equals("unknown"))
                .toList());
  }
}
