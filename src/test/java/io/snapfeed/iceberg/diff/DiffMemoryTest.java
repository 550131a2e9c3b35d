package io.snapfeed.iceberg.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.benchmark.WideTable;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same files come out, however little memory is free. */
class DiffMemoryTest {
  private static final int FILES = 6000;

  private final MemoryPool pool = new MemoryPool(32 << 20);
  private Lake lake;
  private Table table;
  private List<ContentFile> expected;

  @BeforeEach
  void commit(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table =
        lake.catalog().createTable(TableIdentifier.of("db", "t"), WideTable.SCHEMA, WideTable.SPEC);
    WideTable.appendMany(table, 0, FILES);
    expected = Differs.inventory(table, true);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void withNothingToSpareTheCallerDecodes() {
    try (MemoryPool.Account metadata = pool.open()) {
      metadata.claim(pool.heapBytes() / 2);

      assertThat(read()).hasSize(FILES).isEqualTo(expected);
    }
    assertThat(pool.freeBytes()).isEqualTo(pool.maxBytes());
  }

  @Test
  void aManifestInOneLargeBlockWaitsForTheMemoryThatItTurnsOutToNeed() throws Exception {
    rewriteAsOneBlock(new File(table.currentSnapshot().allManifests(table.io()).get(0).path()));
    FutureTask<List<ContentFile>> diff = new FutureTask<>(this::read);

    // The diff's first guess fits beside this work. Its block, of some 4 MB, is counted twice.
    long each = pool.heapBytes() / 4 - (4 << 20);
    try (MemoryPool.Account one = pool.reserve(each);
        MemoryPool.Account other = pool.reserve(each)) {
      Thread thread = Threads.start("test", diff);
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> thread.getState() == Thread.State.TIMED_WAITING);
      assertThat(pool.freeBytes())
          .as("it holds nothing meanwhile")
          .isEqualTo(pool.heapBytes() / 4 + (8 << 20));
    }

    assertThat(diff.get()).hasSize(FILES).isEqualTo(expected);
    assertThat(pool.freeBytes()).isEqualTo(pool.maxBytes());
  }

  private List<ContentFile> read() {
    return Differs.diff(table, null, table.currentSnapshot(), Differs.resources(pool, true), 1000)
        .get(FileDiff.Kind.ADDED);
  }

  private static void rewriteAsOneBlock(File manifest) throws IOException {
    File copy = new File(manifest + ".copy");
    try (var in = new DataFileReader<>(manifest, new GenericDatumReader<>());
        var out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.setCodec(CodecFactory.deflateCodec(1)).setSyncInterval(64 << 20);
      out.create(in.getSchema(), copy);
      for (Object entry : in) {
        out.append(entry);
      }
    }
    Files.move(copy.toPath(), manifest.toPath(), StandardCopyOption.REPLACE_EXISTING);
  }
}
