package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.networknt.schema.JsonSchema;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.Topics;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds {@code schemas/} to what the real service writes. */
class PublishedRecordsIT {
  private final RealLog log = RealLog.get();
  private final RecordDecoder decoder = new AnyFormatDecoder();

  @Test
  void everyRecordFitsTheJsonSchemaAsStoredOrAsTailPrintsIt(@TempDir Path folder) {
    JsonSchema closed = PublishedSchemas.closed("events");
    List<String> lines;
    try (Snapfeed tail =
        Snapfeed.start(
            folder, "tail", TestKafka.flags(log.kafka()), "--from-beginning", "--json")) {
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(
              () ->
                  !tail.isAlive()
                      || tail.out().chars().filter(c -> c == '\n').count() == log.stored().size());
      lines = tail.out().lines().toList();
    }

    lines.forEach(line -> PublishedSchemas.assertValid(closed, line.getBytes(UTF_8)));
    List<FeedRecord> records =
        lines.stream().map(line -> decoder.decode(line.getBytes(UTF_8))).toList();
    assertThat(records)
        .isEqualTo(log.stored().stream().map(record -> decoder.decode(record.value())).toList());
    assertThat(records)
        .extracting(record -> record.envelope().type())
        .containsAll(EnumSet.complementOf(EnumSet.of(EventType.UNKNOWN)));
    assertThat(records)
        .anyMatch(record -> record.overflow() != null)
        .anyMatch(record -> !record.files().updated().isEmpty());
  }

  @Test
  void avrosOwnReaderAndWriterReproduceEveryAvroRecord() throws IOException {
    Set<SchemaId.Framing> framings = new HashSet<>();
    for (ConsumerRecord<String, byte[]> stored : log.stored()) {
      Optional<SchemaId> id = SchemaId.of(stored.value());
      if (id.isPresent()) {
        framings.add(id.get().framing());
        byte[] body =
            Arrays.copyOfRange(stored.value(), id.get().framing().length(), stored.value().length);
        GenericRecord record =
            new GenericDatumReader<GenericRecord>(AvroSchema.parsed())
                .read(null, DecoderFactory.get().binaryDecoder(body, null));
        ByteArrayOutputStream again = new ByteArrayOutputStream();
        new GenericDatumWriter<>(AvroSchema.parsed())
            .write(record, EncoderFactory.get().directBinaryEncoder(again, null));

        assertThat(record.get("table")).hasToString(stored.key());
        // The library's maps forget their order.
        assertThat(again.size()).isEqualTo(body.length);
        assertThat(
                decoder.decode(
                    ByteBuffer.allocate(10 + body.length)
                        .put(AvroSchema.id().frame())
                        .put(again.toByteArray())
                        .array()))
            .isEqualTo(decoder.decode(stored.value()));
      }
    }
    assertThat(framings).hasSize(2);
  }

  @Test
  void theHeadersFitTheAsyncApiDocument() {
    JsonSchema schema = PublishedSchemas.closedHeaders("cloudEventsHeaders");
    log.read("commits")
        .forEach(commit -> PublishedSchemas.assertValid(schema, Json.write(headers(commit))));
    for (ConsumerRecord<String, byte[]> stored : log.stored()) {
      Map<String, String> headers = headers(stored);
      PublishedSchemas.assertValid(schema, Json.write(headers));
      assertThat(headers)
          .containsEntry(
              CloudEvents.CONTENT_TYPE,
              SchemaId.of(stored.value())
                  .map(id -> id.framing().contentType())
                  .orElse("application/json"));
    }
  }

  @Test
  void theSequenceAndTheHashChainRunThroughChangesOfFormatAndARegistrysOutage() {
    List<ConsumerRecord<String, byte[]>> stored =
        log.stored().stream().filter(record -> record.key().equals(RealLog.LONG_LIVED)).toList();

    assertThat(log.errorWhileRegistryWasDown()).contains("schema registry", "503");
    assertThat(
            stored.stream().map(record -> headers(record).get(CloudEvents.CONTENT_TYPE)).distinct())
        .hasSize(3);
    for (int i = 1; i < stored.size(); i++) {
      assertThat(decoder.decode(stored.get(i).value()))
          .extracting(FeedRecord::sequence, FeedRecord::previousHash)
          .containsExactly(i + 1L, HashChain.hash(stored.get(i - 1).value()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "commits", "tables"})
  void theOtherTopicsFitTheirSchemas(String topic) {
    List<JsonSchema> schemas =
        List.of(PublishedSchemas.open(topic), PublishedSchemas.closed(topic));

    assertThat(
            PublishedSchemas.read("asyncapi.yaml")
                .at("/channels/" + topic + "/address")
                .textValue())
        .isEqualTo(new Topics("snapfeed").named(topic));
    assertThat(log.read(topic))
        .isNotEmpty()
        .allSatisfy(
            record ->
                schemas.forEach(schema -> PublishedSchemas.assertValid(schema, record.value())));
  }

  private static Map<String, String> headers(ConsumerRecord<String, byte[]> record) {
    return Stream.of(record.headers().toArray())
        .collect(
            Collectors.toMap(header -> header.key(), header -> new String(header.value(), UTF_8)));
  }
}
