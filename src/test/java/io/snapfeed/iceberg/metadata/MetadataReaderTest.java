package io.snapfeed.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.service.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataReaderTest {
  private static final String SNAPSHOT =
      "{'snapshot-id': 0, 'timestamp-ms': 5, 'manifest-list': '/t/l.avro'}";

  @Test
  void takesWhatIcebergsOwnParserRefuses() {
    TableVersion version =
        read(
            """
            'current-snapshot-id': 0, 'refs': null, 'properties': {'n': 1, 'gone': null},
            'snapshots': [{'snapshot-id': '0', 'parent-snapshot-id': null, 'timestamp-ms': 5, 'summary': null, 'manifests': ['/t/m.avro'], 'new': {'a': []}},
                          {'snapshot-id': 9, 'parent-snapshot-id': -1, 'timestamp-ms': 6, 'summary': {'rows': 3}, 'manifest-list': '/t/l.avro'}],
            'snapshot-log': [{'snapshot-id': 9, 'timestamp-ms': 900000}, {'snapshot-id': 0, 'timestamp-ms': 1}]
            """);

    assertThat(version.head("main").pointer())
        .isEqualTo(new SnapshotPointer(0, null, null, List.of("/t/m.avro")));
    assertThat(version.snapshots().get(9L))
        .extracting(SnapshotInfo::parentSnapshotId, SnapshotInfo::operation, SnapshotInfo::summary)
        .containsExactly(null, null, Map.of("rows", "3"));
    assertThat(version.description().properties()).isEqualTo(Map.of("n", "1"));
    assertThat(version.uuid()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'current-snapshot-id': -1", "'current-snapshot-id': null", "'refs': {}"})
  void noSnapshotHasThreeSpellings(String field) {
    assertThat(read(field + ", 'snapshots': [" + SNAPSHOT + "]").refs()).isEmpty();
  }

  @Test
  void summariesThatShareKeysKeepTheirOwnValues() {
    List<String> values =
        List.of("same", "", "same", "x".repeat(126), "é".repeat(127), "表".repeat(20_000), "samf");
    String snapshots =
        IntStream.range(0, values.size())
            .mapToObj(
                id ->
                    "{'snapshot-id': %d, 'timestamp-ms': 5, 'manifest-list': 'l', 'summary': {'a': '%s', 'b': 'b', 'c': '%d'}}"
                        .formatted(id, values.get(id), id))
            .collect(Collectors.joining(","));

    TableVersion version = read("'snapshots': [" + snapshots + "]");

    for (int id = 0; id < values.size(); id++) {
      assertThat(version.snapshots().get((long) id).summary())
          .isEqualTo(Map.of("a", values.get(id), "b", "b", "c", "" + id));
    }
  }

  @Test
  void anEmptyRefsObjectStillHasMain() {
    assertThat(read("'current-snapshot-id': 0, 'refs': {}, 'snapshots': [" + SNAPSHOT + "]").refs())
        .containsOnlyKeys("main");
  }

  @Test
  void gzipIsToldByItsBytesAndAnEditorsEncodingDoesNotMatter() throws IOException {
    String json = json("'snapshots': [" + SNAPSHOT + "]");
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(json.getBytes(UTF_8));
    }
    assertThat(
            List.of(
                zipped.toByteArray(),
                ("\uFEFF" + json.replace(", ", ",\r\n\t")).getBytes(UTF_8),
                json.getBytes(StandardCharsets.UTF_16)))
        .map(MetadataReaderTest::read)
        .containsOnly(read(json.getBytes(UTF_8)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'format-version': 4                                        | format version 4
          'current-snapshot-id': 7                                   | does not hold its current snapshot, 7
          'current-schema-id': 3                                     | does not hold its current schema
          'snapshots': [{'snapshot-id': 1, 'timestamp-ms': 1}]       | neither manifest-list nor manifests
          'snapshots': [{'snapshot-id': 1.5E18}]                     | /snapshots/0/snapshot-id is not a whole number
          'snapshots': {}                                            | is not a list
          'properties': ['a']                                        | properties is not an object
          'current-schema-id': 4294967296                            | current-schema-id is out of range
          'location': 7                                              | location is not a string
          """)
  void whatCannotBeRightIsRefusedWithTheFileAndTheCause(String fields, String cause) {
    assertThatThrownBy(() -> read(fields))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("/t/v1.metadata.json", cause);
  }

  @Test
  void aFileCutAtAnyByteOrNestedWithoutEndIsRefused() {
    byte[] whole = json("'snapshots': [" + SNAPSHOT + "]").getBytes(UTF_8);
    IntStream.range(0, whole.length)
        .forEach(
            length ->
                assertThatThrownBy(() -> read(Arrays.copyOf(whole, length)))
                    .isInstanceOf(CorruptFileException.class));
    assertThatThrownBy(() -> read("'x': " + "[".repeat(100_000)))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining("depth");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'schemas': [                         | {},
          'properties': {                      | 'k#': 1,
          'snapshots': [                       | {'snapshot-id': #, 'timestamp-ms': 1, 'manifests': []},
          'snapshots': [{'summary': {          | 'k#': '',
          'snapshots': [{'summary': {'k': [    | [],
          'snapshots': [{'manifests': [        | '',
          'snapshot-log': [                    | {'snapshot-id': #},
          """)
  void whateverGrowsWithoutEndIsRefusedBeforeItFillsTheHeap(String start, String item) {
    String items =
        IntStream.range(0, 20_000)
            .mapToObj(i -> item.replace("#", "" + i))
            .collect(Collectors.joining());
    InputStream file = new ByteArrayInputStream(json(start + items).getBytes(UTF_8));

    assertThatThrownBy(
            () ->
                new MetadataReader(Redaction.DEFAULT, new MemoryPool(500_000 / 3 * 4))
                    .read(file, "/t/v1.metadata.json"))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll("/t/v1.metadata.json", "raise -Xmx");
  }

  @Test
  void everyMemberOfAGzipFileIsRead() throws IOException {
    List<InputStream> members = new ArrayList<>();
    for (String piece : json("'refs': {}").split(" ", 2)) {
      ByteArrayOutputStream zipped = new ByteArrayOutputStream();
      try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
        out.write(piece.getBytes(UTF_8));
      }
      members.add(new ByteArrayInputStream(zipped.toByteArray()));
    }

    assertThat(
            new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool())
                .read(
                    new SequenceInputStream(Collections.enumeration(members)),
                    "/t/v1.metadata.json"))
        .isEqualTo(read("'refs': {}"));
  }

  private static TableVersion read(String fields) {
    return read(json(fields).getBytes(UTF_8));
  }

  private static TableVersion read(byte[] bytes) {
    return new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool())
        .read(new ByteArrayInputStream(bytes), "/t/v1.metadata.json");
  }

  private static String json(String fields) {
    return ("{'format-version': 1, 'location': '/t', 'last-updated-ms': 7, 'schema': {'type':"
            + " 'struct', 'fields': []}, 'partition-spec': [], "
            + fields
            + "}")
        .replace('\'', '"');
  }
}
