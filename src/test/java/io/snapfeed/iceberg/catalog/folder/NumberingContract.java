package io.snapfeed.iceberg.catalog.folder;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which file is current where the highest number is not the newest. */
abstract class NumberingContract extends FolderFixture {
  private static final Map<String, String> SHORT_LOG =
      Map.of(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1");

  @ParameterizedTest
  @ValueSource(strings = {"1", "100"})
  void followsAHadoopTableThatIsRegisteredInACatalog(String logLength) throws IOException {
    create("v1", Map.of(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, logLength))
        .append("v2", "v3");
    hint("3");
    TableSource source = watch(orders);
    assertCurrent(source, file("v3"));

    Table table = lake.catalog().registerTable(TableIdentifier.of("db", "orders"), file("v3"));
    for (int number = 0; number < 6; number++) {
      Lake.append(table, "eu");
      assertThat(Lake.metadataLocation(table)).contains("/0000" + number + "-");
      assertCurrent(source, Lake.metadataLocation(table));
    }
    assertThat(found(watching.catalog(hadoopCatalog()), "lake.db.orders").version().location())
        .isEqualTo(Lake.metadataLocation(table));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v2147483647 v2147483648 v1701803553322000000 v9223372036854775808"
            + " v100000000000000000000000",
        "1701803553322000000-a 1701803599999000000-a 00000-b 00001-b",
        "v2 v3 00000-a 00001-a v4 v5 00000-b 00001-b 00002-b",
        "00000-a 00001-a 00002-a 00003-a 00000-b 00001-b 00002-b 00003-b 00004-b 00000-c",
        "00007-a 00008-a imported 00000-b 00001-b"
      })
  void theLastCommitIsCurrentWhateverTheNames(String names) throws IOException {
    for (Map<String, String> properties : List.of(Map.<String, String>of(), SHORT_LOG)) {
      deleteAll(orders);
      NamingWriter writer = create("v1", properties);
      hint("1");
      TableSource source = watch(orders);
      for (String name : names.split(" ", -1)) {
        assertCurrent(source, writer.append(name));
      }
      String copy = lake.warehouse() + "/copy" + properties.size();
      copy(orders, location -> location.replace(orders, copy));
      assertThat(found(watch(copy), copy).version().location())
          .isEqualTo(writer.location().replace(orders, copy));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"v", "0000"})
  void aRestartIsSeenAfterTheFilesThatLinkItAreDeleted(String old) {
    String ending = old.equals("v") ? "" : "-a";
    NamingWriter writer = create(old + 7 + ending, SHORT_LOG);
    writer.append(old + 8 + ending);
    TableSource source = watch(orders);
    assertCurrent(source, writer.location());

    writer.append("00000-b", "00001-b", "00002-b", "00003-b");
    delete("00000-b", "00001-b");
    assertCurrent(source, file("00003-b"));
  }

  @Test
  void aNameThatIsUsedAgainIsNotTakenForTheOldFile() {
    NamingWriter writer = create("v1", Map.of());
    writer.append("v2", "00000-a", "00001-a");
    TableSource source = watch(orders);
    assertCurrent(source, file("00001-a"));

    delete("v1", "v2");
    assertCurrent(source, writer.append("v1"));
  }

  @Test
  void theLogOutweighsAClockThatWasSetBack() throws IOException {
    create("v1", SHORT_LOG).append("v2", "00000-a", "00001-a");
    edit(file("00001-a"), json -> json.put("last-updated-ms", 1000));
    assertThat(currentFile(watch(orders))).isEqualTo(file("00001-a"));

    delete("00000-a");
    assertAmbiguous("not linked by their metadata logs");
  }

  @Test
  void twoWritersThatGoOnFromOneVersionAreAmbiguous() {
    NamingWriter hadoop = create("v1", Map.of());
    hadoop.append("v2");
    new NamingWriter(io, file("v2")).append("00000-a", "00001-a");
    TableSource source = watch(orders);
    assertCurrent(source, file("00001-a"));

    hadoop.append("v3");
    assertAmbiguous("continue from the same version");
    assertThatThrownBy(() -> currentFile(source)).hasMessageContainingAll("v3.", "00001-a.");
  }

  @Test
  void aNewTableAmongTheLeftoversOfAHadoopTableIsAmbiguous() throws IOException {
    create("v1", Map.of()).append("v2", "v3");
    hint("3");
    lake.create("db.orders", 2);
    assertAmbiguous("belong to different tables");
  }

  @Test
  void aFailedCommitThatWasWrittenLastDoesNotWin() {
    create("00000-a", SHORT_LOG).append("00001-a", "00002-a");
    TableSource source = watch(orders);
    assertCurrent(source, file("00002-a"));

    new NamingWriter(io, file("00000-a")).append("00001-failed");
    assertCurrent(source, file("00002-a"));
  }

  @Test
  void aCopyOfAFileUnderHadoopsNameIsNoRival() throws IOException {
    NamingWriter writer = create("00000-a", Map.of());
    write(file("v9"), read(writer.append("00001-a")));
    TableSource source = watch(orders);
    assertThat(found(source, orders).version().snapshots()).hasSize(1);

    assertCurrent(source, writer.append("00002-a"));
  }

  @Test
  void aHalfWrittenFileOfANewCountIsAnErrorAndNotTheOldVersion() throws IOException {
    create("v1", Map.of()).append("v2");
    write(file("00000-a"), "{\"format-".getBytes(UTF_8));
    assertThatThrownBy(() -> currentFile(watch(orders))).isInstanceOf(CorruptFileException.class);
  }

  @Test
  void aPlaceholderBeforeTheFirstVersionIsPassedOver() throws IOException {
    create("v1749025517", Map.of());
    write(file("v0"), "{\"current-snapshot-id\":-1}".getBytes(UTF_8));
    assertThat(currentFile(watch(orders))).isEqualTo(file("v1749025517"));
  }

  @Test
  void aLargeFolderCostsAboutOneRequestAPollAndShowsARestart() throws IOException {
    NamingWriter writer = create("v1", Map.of());
    writer.append("v2", "v3");
    for (int i = 0; i < 400; i++) {
      write(orders + "/metadata/snap-" + i + ".avro", new byte[1]);
    }
    TableSource source = watch(orders);
    String token = found(source, orders).token();
    writer.append("00000-a");
    Lookup.Found restarted = (Lookup.Found) poll(source, token, 3);
    assertThat(restarted.version().location()).isEqualTo(file("00000-a"));

    watching.takeRequests();
    assertThat(poll(source, restarted.token(), 60)).isEqualTo(Lookup.Nothing.UNCHANGED);
    assertThat(watching.takeRequests()).hasSizeLessThanOrEqualTo(62).containsOnly("storage list");

    for (String name : IntStream.range(1, 5).mapToObj("%05d-a"::formatted).toList()) {
      writer.append(name);
      assertThat(currentFile(source)).isEqualTo(file(name));
      assertThat(watching.takeRequests()).containsOnlyOnce("storage read");
    }
  }

  private void assertAmbiguous(String why) {
    assertThatThrownBy(() -> currentFile(watch(orders)))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("Cannot tell which", why);
  }

  private void hint(String text) throws IOException {
    write(orders + "/metadata/version-hint.text", text.getBytes(UTF_8));
  }
}
