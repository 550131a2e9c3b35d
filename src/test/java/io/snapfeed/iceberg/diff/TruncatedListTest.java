package io.snapfeed.iceberg.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TruncatedListTest {
  /** More than one block of a list holds, with these long partition values. */
  private static final int MANIFESTS = 12;

  private Lake lake;
  private Table table;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table = lake.create("db.t", 2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aListCutAfterItsHeaderOrBetweenBlocksIsAnErrorUntilItIsRestored() throws IOException {
    IntStream.range(0, MANIFESTS).forEach(i -> append());
    Path list = Path.of(table.currentSnapshot().manifestListLocation());
    byte[] whole = Files.readAllBytes(list);
    List<Integer> cuts = blockStarts(list);

    assertThat(cuts).hasSizeGreaterThan(1);
    for (int cut : cuts) {
      Files.write(list, Arrays.copyOf(whole, cut));
      assertThatThrownBy(() -> Differs.inventory(table, false))
          .isInstanceOf(CorruptFileException.class)
          .hasMessageContainingAll(list.toString(), "cut off");
    }
    Files.write(list, whole);
    assertThat(Differs.inventory(table, false)).hasSize(MANIFESTS);
  }

  @Test
  void aFirstSnapshotsListCutAfterItsHeaderIsAnError() throws IOException {
    append();
    Path list = Path.of(table.currentSnapshot().manifestListLocation());
    Files.write(list, Arrays.copyOf(Files.readAllBytes(list), blockStarts(list).get(0)));

    assertThatThrownBy(() -> Differs.inventory(table, false)).hasMessageContaining("cut off");
  }

  /** One of these lists ends with the record that fills its block, and the last is empty. */
  @Test
  void wholeListsAreReadThoughTheirSummariesTotalsAreFalse() throws IOException {
    for (int files = 1; files <= MANIFESTS; files++) {
      append();
      inflateTotals();
      assertThat(Differs.inventory(table, false)).hasSize(files);
    }
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    table.newAppend().commit();
    inflateTotals();

    assertThat(table.currentSnapshot().allManifests(table.io())).isEmpty();
    assertThat(Differs.inventory(table, false)).isEmpty();
  }

  private void append() {
    table.newFastAppend().appendFile(Lake.dataFile(table, "r".repeat(4000))).commit();
  }

  private void inflateTotals() throws IOException {
    Path metadata = Path.of(Lake.metadataLocation(table));
    Files.writeString(
        metadata,
        Files.readString(metadata).replaceAll("(\"total-data-files\" ?: ?)\"\\d+\"", "$1\"1000\""));
    assertThat(metadata).content().contains("\"1000\"");
  }

  private static List<Integer> blockStarts(Path file) throws IOException {
    List<Integer> starts = new ArrayList<>();
    try (DataFileReader<Object> avro =
        new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
      while (avro.hasNext()) {
        starts.add((int) avro.previousSync());
        avro.next();
      }
    }
    return starts.stream().distinct().toList();
  }
}
