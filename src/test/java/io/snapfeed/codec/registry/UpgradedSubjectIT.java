package io.snapfeed.codec.registry;

import static io.snapfeed.testing.Snapfeed.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.AvroSchema;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.codec.SampleRecords;
import io.snapfeed.codec.SchemaId;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Details;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Tally;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.FormatSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The subject holds only the schema that the first release stored in its archive. */
class UpgradedSubjectIT {
  private static final String SUBJECT = "snapfeed.events-value";
  private static final Path RELEASED =
      Path.of(
          "src/test/resources/frozen/format-1/archive/schemas/fingerprint-d27cc48cb706e9e3.avsc");

  private static final FeedRecord FULL = SampleRecords.full();
  private static final Details NOT_RENAMED = FULL.details().withRenamedFrom(null);
  private static final FeedRecord ORDINARY = with(NOT_RENAMED, Tally.NONE);
  private static final FeedRecord RENAMED = with(FULL.details(), Tally.NONE);
  private static final FeedRecord UNCOUNTED = with(NOT_RENAMED, FULL.tally());

  private final StandInRegistry registry = new StandInRegistry();
  private int releasedId;

  @BeforeEach
  void registerTheReleasesSchema() throws IOException {
    releasedId = registry.register(SUBJECT, Files.readString(RELEASED));
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOrdinaryRecordGoesWithoutItsHintsAsTheOldSchemaDescribesIt(boolean registers)
      throws IOException {
    registry.becomeReadOnly();

    byte[] value = encoder(registers).encode(ORDINARY);

    assertThat(idOf(value)).isEqualTo(releasedId);
    assertThat(new AnyFormatDecoder().decode(value))
        .isEqualTo(with(NOT_RENAMED.withRestoreHints(null), Tally.NONE));
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null);
    Schema released = new Schema.Parser().parse(RELEASED.toFile());
    assertThat(new GenericDatumReader<GenericRecord>(released).read(null, in).get("sequence"))
        .isEqualTo(ORDINARY.sequence());
    assertThat(in.isEnd()).isTrue();
  }

  @Test
  void onlyARecordWithANewFieldFailsAndOnlyUntilTheSchemaIsRegistered() {
    RecordEncoder encoder = encoder(/* registers= */ false);
    encoder.encode(ORDINARY);

    for (FeedRecord record : List.of(RENAMED, UNCOUNTED)) {
      assertThatThrownBy(() -> encoder.encode(record))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContainingAll("needs fields", "Register this release's schemas/events.avsc");
    }
    assertThat(idOf(encoder.encode(ORDINARY))).isEqualTo(releasedId);

    int id = registry.register(SUBJECT, AvroSchema.text());
    await()
        .atMost(PATIENCE)
        .ignoreException(ActionRequiredException.class)
        .until(() -> idOf(encoder.encode(RENAMED)) == id);
    assertThat(new AnyFormatDecoder().decode(encoder.encode(UNCOUNTED))).isEqualTo(UNCOUNTED);
    assertThat(idOf(encoder.encode(ORDINARY))).isEqualTo(id);
  }

  @Test
  void aFeedThatMayRegisterAddsItsOwnSchema() {
    long id = idOf(encoder(/* registers= */ true).encode(ORDINARY));

    assertThat(id)
        .isNotEqualTo(releasedId)
        .isEqualTo(registry.register(SUBJECT, AvroSchema.text()));
  }

  private RecordEncoder encoder(boolean registers) {
    Map<String, String> flags =
        Map.of(
            "format", "avro", "registry.url", registry.url(), "registry.register", "" + registers);
    return FormatSettings.encoder(AllSettings.load(Map.of(), null, Map.of(), flags));
  }

  private static long idOf(byte[] value) {
    return SchemaId.of(value).orElseThrow().value();
  }

  private static FeedRecord with(Details details, Tally tally) {
    return new FeedRecord(
        FULL.table(),
        FULL.sequence(),
        FULL.previousHash(),
        FULL.envelope(),
        FULL.part(),
        details,
        FULL.overflow(),
        FULL.files(),
        tally);
  }
}
