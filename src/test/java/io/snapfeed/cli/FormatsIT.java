package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.AvroSchema;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.codec.SampleRecords;
import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.codec.registry.StandInRegistry;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsIT {
  private static final String SUBJECT = "snapfeed.events-value";
  private static final FeedRecord RECORD = SampleRecords.full();

  private final StandInRegistry registry = new StandInRegistry();

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  @Test
  void theSettingsChooseTheEncodingAndEveryDecoderReadsIt() {
    List<RecordEncoder> encoders =
        List.of(
            FormatSettings.encoder(settings()),
            FormatSettings.encoder(settings("format=AVRO")),
            encoder());

    assertThat(encoders)
        .extracting(RecordEncoder::contentType)
        .containsExactly(
            "application/json",
            "application/avro; framing=single-object",
            "application/avro; framing=confluent");
    assertThat(encoders)
        .allSatisfy(
            encoder ->
                assertThat(new AnyFormatDecoder().decode(encoder.encode(RECORD)))
                    .isEqualTo(RECORD));
  }

  @Test
  void theSchemaIsRegisteredOnceOnFirstUse() {
    RecordEncoder encoder = encoder("topic.prefix=lake");
    assertThat(registry.requests()).isEmpty();

    List<String> ids =
        IntStream.range(0, 50)
            .parallel()
            .mapToObj(i -> idOf(encoder).toString())
            .distinct()
            .toList();

    assertThat(ids).containsExactly("registry-100001");
    assertThat(registry.requests()).containsExactly("POST /subjects/lake.events-value/versions");
  }

  @Test
  void lookingUpWaitsForSomebodyElseToRegister() {
    RecordEncoder encoder = encoder("registry.register=false");
    assertThatThrownBy(() -> encoder.encode(RECORD))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll(
            "look up the schema under " + SUBJECT,
            registry.url(),
            "not found",
            "schemas/events.avsc");

    int id = registry.register(SUBJECT, AvroSchema.text());

    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreException(ActionRequiredException.class)
        .until(() -> idOf(encoder).value() == id);
    assertThat(registry.requests()).containsOnly("POST /subjects/" + SUBJECT);
  }

  @Test
  void aSubjectIsOnePathSegment() {
    encoder("registry.subject=:.lake:a b/c", "registry.url=" + registry.url() + "/").encode(RECORD);

    assertThat(registry.requests()).containsExactly("POST /subjects/%3A.lake%3Aa%20b%2Fc/versions");
  }

  @Test
  void anIncompatibleSubjectNamesTheRemedy() {
    registry.register(SUBJECT, "\"string\"");

    assertThatThrownBy(() -> encoder().encode(RECORD))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("409", "registry.subject");
  }

  @Test
  void credentialsAndHeadersAreSent() {
    encoder("registry.user=Aladdin", "registry.password=open sesame").encode(RECORD);
    assertThat(registry.lastHeader("Authorization"))
        .isEqualTo("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");

    encoder("registry.token=t0ken", "registry.header.target-sr-cluster=lsrc-1").encode(RECORD);
    assertThat(registry.lastHeader("Authorization")).isEqualTo("Bearer t0ken");
    assertThat(registry.lastHeader("target-sr-cluster")).isEqualTo("lsrc-1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "401|{\"message\":\"Bad token hunter2-secret\"}|Bad token [redacted]. Check registry.user",
        "403|{\"error_code\":40301,\"message\":\"Denied\"}|registry.register=false",
        "422|{\"error_code\":42205,\"message\":\"Read-only mode\"}|Read-only mode. Allow writes",
        "404|<html>Not here</html>|Check registry.url",
        "200|<html>Sign in</html>|Check registry.url",
        "200|{\"id\":\"x\"}|Check registry.url",
        "302|''|Check registry.url",
      })
  void aRefusalNeedsTheOperator(int status, String body, String expected) {
    registry.failWith(status, body);

    assertThatThrownBy(() -> encoder("registry.token=hunter2-secret").encode(RECORD))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("answered " + status, expected)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 500, 503})
  void anOverloadedRegistryIsTriedLater(int status) {
    registry.failWith(status, "");

    assertThatThrownBy(() -> encoder().encode(RECORD))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("answered " + status);
  }

  @Test
  void aStoppedRegistryIsTriedLater() {
    RecordEncoder encoder = encoder();
    registry.close();

    assertThatThrownBy(() -> encoder.encode(RECORD))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("Check that it is running");
  }

  @Test
  void anUntrustedCertificateNamesTheTrustStore(@TempDir Path folder) throws Exception {
    try (StandInRegistry secure = StandInRegistry.withSelfSignedCertificate(folder)) {
      assertThatThrownBy(() -> encoder("registry.url=" + secure.url()).encode(RECORD))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContaining("javax.net.ssl.trustStore");
      assertThat(secure.requests()).isEmpty();
    }
  }

  @Test
  void aSilentRegistryIsTriedLater() {
    registry.misbehave(exchange -> {});

    assertThatThrownBy(() -> encoder("registry.timeout=100ms").encode(RECORD))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("timed out");
  }

  @Test
  void anAnswerThatIsCutOffIsTriedLater() {
    registry.misbehave(
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(200, 100);
          exchange.getResponseBody().write('{');
          exchange.getResponseBody().flush();
          throw new IOException("Hang up");
        });

    assertThatThrownBy(() -> encoder().encode(RECORD)).isInstanceOf(RetryLaterException.class);
  }

  @Test
  void theNextUrlIsTriedIfOneFails() {
    try (StandInRegistry second = new StandInRegistry()) {
      registry.failWith(503, "");

      assertThat(idOf(encoder("registry.url=" + registry.url() + ", " + second.url())))
          .hasToString("registry-100001");
      assertThat(registry.requests()).hasSize(1);
    }
  }

  @Test
  void writerSchemasComeFromTheRegistryOnceAndOnlyIfTheyAreTheFeeds() {
    SchemaId foreign =
        new SchemaId(SchemaId.Framing.CONFLUENT, registry.register("other", "\"string\""));
    SchemaId own = idOf(encoder());
    WriterSchemas schemas =
        FormatSettings.writerSchemas(settings("registry.url=" + registry.url()));

    assertThat(schemas.find(own).orElseThrow()).contains("\"name\":\"FeedRecord\"");
    assertThat(schemas.find(foreign)).isEmpty();
    assertThat(schemas.find(new SchemaId(SchemaId.Framing.CONFLUENT, 5))).isEmpty();

    registry.failWith(503, "");
    assertThat(schemas.find(own)).isPresent();
    assertThat(schemas.find(AvroSchema.id())).contains(AvroSchema.text());
    assertThatThrownBy(() -> schemas.find(foreign)).isInstanceOf(RetryLaterException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "format=protobuf|avro",
        "registry.url=localhost:8081|expected a URL",
        "registry.url=http://me:hunter2@localhost|registry.password",
        "registry.user=me|Set both",
        "registry.user=me;registry.password=hunter2;registry.token=hunter2|not both",
        "registry.header.a b=hunter2|one line of ASCII",
      })
  void wrongSettingsAreRefusedAtTheStart(String lines, String expected) {
    assertThatThrownBy(() -> encoder(lines.split(";", -1)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("hunter2");
  }

  private static SchemaId idOf(RecordEncoder encoder) {
    return SchemaId.of(encoder.encode(RECORD)).orElseThrow();
  }

  private RecordEncoder encoder(String... more) {
    return FormatSettings.encoder(
        settings(
            Stream.concat(
                    Stream.of("format=avro", "registry.url=" + registry.url()), Stream.of(more))
                .toArray(String[]::new)));
  }

  private static Settings settings(String... lines) {
    Map<String, String> flags = new HashMap<>();
    Stream.of(lines).map(line -> line.split("=", 2)).forEach(pair -> flags.put(pair[0], pair[1]));
    return AllSettings.load(Map.of(), null, Map.of(), flags);
  }
}
