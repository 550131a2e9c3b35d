package io.snapfeed.iceberg.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.value.RowField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/**
 * The direct decoder gives the rows of Iceberg's reader, for any file and any selection. {@code
 * -Ddecoding.seeds=N} tries more files.
 */
class DirectDecodingTest {
  @TempDir static Path folder;
  private static Watching watching;
  private static Lake lake;
  private static Lookup.Found table;
  private static ExecutorService helpers;

  private final AtomicLong bytesRead = new AtomicLong();
  private final AtomicLong requests = new AtomicLong();
  private int deferredBatches;

  @BeforeAll
  static void createTable() {
    lake = Lake.onDisk(folder);
    watching = new Watching();
    helpers = Threads.pool("test", 4);
    RowTable.create(lake, "db.t", 3);
    table = Watching.found(watching.catalog(lake.properties()), "lake.db.t");
  }

  @AfterAll
  static void closeTable() {
    helpers.shutdownNow();
    watching.close();
    lake.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("decoding.seeds", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyFileGivesTheSameRows(int seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    boolean isCovered = seed % 2 == 0;
    List<RandomParquet.Shape> shapes = new ArrayList<>(RandomParquet.DIRECT);
    shapes.addAll(isCovered ? List.of() : RandomParquet.OTHERS);
    RandomParquet parquet = new RandomParquet(random, shapes, random.nextInt(1, 12));
    Path file = folder.resolve("any-" + seed);
    int rows = random.nextInt(1, 6000);
    // The second version has encodings that are not covered, from the page where a dictionary is
    // full.
    WriterVersion version = seed % 4 == 1 ? WriterVersion.PARQUET_2_0 : WriterVersion.PARQUET_1_0;
    parquet.write(parquet.writer(file).withWriterVersion(version), rows);
    List<String> all =
        inTurn(open(ParquetDecoding.ICEBERG, file, parquet.row, RowSelection.ALL, 1 << 20));
    assertThat(all).hasSize(rows);

    for (int round = 0; round < 6; round++) {
      RowSelection selection = round == 0 ? RowSelection.ALL : selection(random, rows);
      List<String> expected =
          IntStream.range(0, rows)
              .filter(at -> selection.next(at) == at)
              .mapToObj(all::get)
              .toList();
      int buffer = 1 << random.nextInt(10, 24);
      assertThat(inTurn(open(ParquetDecoding.DIRECT, file, parquet.row, selection, buffer)))
          .isEqualTo(expected);
      assertThat(
              inBatches(
                  open(ParquetDecoding.DIRECT, file, parquet.row, selection, buffer),
                  1 << random.nextInt(6, 18)))
          .isEqualTo(expected);
      assertThat(
              inBatches(
                  open(ParquetDecoding.DIRECT, file, parquet.row, selection, buffer)
                      .keepColumnsApart(),
                  1 << random.nextInt(6, 18)))
          .isEqualTo(expected);
    }
    if (isCovered) {
      assertThat(deferredBatches).as("batches that any thread could decode").isPositive();
    }
  }

  /** Two writers' files, whose pages, dictionaries and row groups begin at different rows. */
  @ParameterizedTest
  @MethodSource("seeds")
  void rowsThatAreCountedAsEqualAreEqual(int seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RandomParquet parquet = new RandomParquet(random, RandomParquet.DIRECT, random.nextInt(1, 8));
    Path before = folder.resolve("before-" + seed);
    Path after = folder.resolve("after-" + seed);
    int shift = random.nextInt(100);
    parquet.write(parquet.writer(before), 4000, new Random(seed), (position, column) -> position);
    parquet.write(
        parquet.writer(after),
        4000,
        new Random(seed),
        (position, column) -> position % 101 == column ? -position : position + shift);
    RoaringBitmap hidden = RoaringBitmap.bitmapOf(random.ints(10, 3000, 4000).toArray());
    RowSelection ofBefore = RowSelection.allBut(hidden).from(shift);
    Columns left = new Columns(before, parquet.row, ofBefore, 1 << random.nextInt(10, 20));
    Columns right = new Columns(after, parquet.row, RowSelection.ALL, 1 << random.nextInt(10, 20));

    int counted = 0;
    while (left.hasNext() && right.hasNext()) {
      int equal = left.batch.countEqual(left.index, right.batch, right.index);
      assertThat(left.pass(equal)).isEqualTo(right.pass(equal));
      counted += equal;
      if (equal == 0) {
        left.pass(1);
        right.pass(1);
      }
    }
    assertThat(counted).isGreaterThan(2500);
  }

  /** A file's batches by column, beside its rows as Iceberg reads them. */
  private final class Columns {
    private final Iterator<String> expected;
    private final DataRows rows;
    private final int batchBytes;
    private BatchRows batch = BatchRows.of(List.of());
    private int index;

    Columns(Path file, RowField row, RowSelection selection, int batchBytes) throws IOException {
      List<String> all = new ArrayList<>();
      try (DataRows plain = open(ParquetDecoding.ICEBERG, file, row, selection, 1 << 20, false)) {
        plain.forEach(bytes -> all.add(HexFormat.of().formatHex(bytes)));
      }
      this.expected = all.iterator();
      this.rows =
          open(ParquetDecoding.DIRECT, file, row, selection, 1 << 20, false).keepColumnsApart();
      this.batchBytes = batchBytes;
    }

    boolean hasNext() {
      if (expected.hasNext() && index == batch.size()) {
        batch = rows.nextBatch(batchBytes, Long.MAX_VALUE).get().rows();
        index = 0;
      }
      return expected.hasNext();
    }

    List<String> pass(int count) {
      index += count;
      return Stream.generate(expected::next).limit(count).toList();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aDamagedFileIsRefusedOrReadAsIcebergReadsIt(int seed) throws IOException {
    Random random = new Random(seed);
    RandomParquet parquet = new RandomParquet(random, RandomParquet.DIRECT, 5);
    Path file = folder.resolve("damaged-" + seed);
    parquet.write(
        parquet
            .writer(file)
            .withCompressionCodec(CompressionCodecName.UNCOMPRESSED)
            .withPageWriteChecksumEnabled(false)
            .withPageRowCountLimit(50),
        200);
    byte[] whole = Files.readAllBytes(file);
    int refused = 0;
    for (int round = 0; round < 150; round++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length / 2)] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, damaged);
      Optional<List<String>> direct = attempt(ParquetDecoding.DIRECT, file, parquet.row);
      Optional<List<String>> byIceberg = attempt(ParquetDecoding.ICEBERG, file, parquet.row);
      refused += direct.isEmpty() ? 1 : 0;
      assertThat(attemptByColumn(file, parquet.row)).isEqualTo(direct);
      if (direct.isPresent() && byIceberg.isPresent()) {
        assertThat(direct).isEqualTo(byIceberg);
      }
    }
    assertThat(refused).isBetween(1, 149);
  }

  @Test
  void onlyTheNeededColumnsAndPagesAreFetchedAndEachOnce() throws IOException {
    Random random = new Random(1);
    Path file = folder.resolve("large");
    RandomParquet parquet =
        new RandomParquet(random, List.of(new RandomParquet.Shape("int64 %s", "long")), 8);
    parquet.write(
        parquet
            .writer(file)
            .withCompressionCodec(CompressionCodecName.UNCOMPRESSED)
            .withDictionaryEncoding(false)
            .withPageSize(1 << 20)
            .withPageRowCountLimit(2000)
            .withRowGroupSize(1L << 30),
        150_000);
    long size = Files.size(file);

    assertThat(bytesFor(file, parquet.row, RowSelection.ALL)).isEqualTo(size - "PAR1".length());
    assertThat(requests.get()).as("requests").isLessThanOrEqualTo(10);
    assertThat(bytesFor(file, parquet.row.select(List.of(2)), RowSelection.ALL))
        .isLessThan(size / 3);
    assertThat(
            bytesFor(file, parquet.row, RowSelection.only(RoaringBitmap.bitmapOf(40_000, 90_000))))
        .isLessThan(size / 10);
    assertThat(bytesFor(file, parquet.row, RowSelection.ALL.from(140_000))).isLessThan(size / 6);
  }

  private long bytesFor(Path file, RowField row, RowSelection selection) throws IOException {
    bytesRead.set(0);
    open(ParquetDecoding.DIRECT, file, row, selection, 32 << 20).forEach(any -> {});
    return bytesRead.get();
  }

  private Optional<List<String>> attempt(ParquetDecoding decoding, Path file, RowField row)
      throws IOException {
    try {
      return Optional.of(inTurn(open(decoding, file, row, RowSelection.ALL, 1 << 20)));
    } catch (SnapfeedException refused) {
      return Optional.empty();
    }
  }

  private Optional<List<String>> attemptByColumn(Path file, RowField row) throws IOException {
    try {
      DataRows rows = open(ParquetDecoding.DIRECT, file, row, RowSelection.ALL, 1 << 20);
      return Optional.of(inBatches(rows.keepColumnsApart(), 1 << 16));
    } catch (SnapfeedException refused) {
      return Optional.empty();
    }
  }

  private static RowSelection selection(Random random, int rows) {
    RoaringBitmap positions = new RoaringBitmap();
    for (int left = 1 << random.nextInt(9); left > 0; left--) {
      long from = random.nextInt(rows + 10);
      positions.add(from, from + (random.nextInt(8) == 0 ? random.nextInt(1, 200) : 1));
    }
    return new RowSelection(
        positions, random.nextInt(3) == 0, random.nextBoolean() ? 0 : random.nextInt(rows));
  }

  private static List<String> inTurn(DataRows rows) {
    List<String> found = new ArrayList<>();
    try (rows) {
      rows.scan((position, row) -> found.add(spell(position, row.take())));
    }
    return found;
  }

  /** Decodes each batch again once the file is closed, which a deferred one does anew. */
  private List<String> inBatches(DataRows rows, int batchBytes) {
    List<Supplier<RowBatch>> fetched = new ArrayList<>();
    try (rows) {
      do {
        fetched.add(rows.nextBatch(batchBytes, fetched.size() % 5 == 4 ? 0 : Long.MAX_VALUE));
      } while (!fetched.get(fetched.size() - 1).get().isLast());
    }
    List<String> found = new ArrayList<>();
    for (Supplier<RowBatch> first : fetched) {
      deferredBatches += first.get().equals(first.get()) ? 0 : 1;
      for (Supplier<RowBatch> next = first; next != null; ) {
        RowBatch batch = next.get();
        IntStream.range(0, batch.rows().size())
            .forEach(i -> found.add(spell(batch.positions()[i], batch.rows().get(i))));
        next = batch.rest();
      }
    }
    return found;
  }

  private static String spell(int position, byte[] row) {
    return position + ":" + HexFormat.of().formatHex(row);
  }

  /** The rows end in their ids. */
  private DataRows open(
      ParquetDecoding decoding, Path file, RowField row, RowSelection selection, int bufferBytes)
      throws IOException {
    return open(decoding, file, row, selection, bufferBytes, true);
  }

  private DataRows open(
      ParquetDecoding decoding,
      Path file,
      RowField row,
      RowSelection selection,
      int bufferBytes,
      boolean withIds)
      throws IOException {
    DataResources resources =
        new DataResources(
            new DecoderMemory(64 << 20, 64 << 20, folder),
            helpers,
            new BlockCache(folder, 0),
            decoding,
            bytes -> {
              bytesRead.addAndGet(bytes);
              requests.incrementAndGet();
            });
    ContentFile described =
        new ContentFile(
            file.toString(),
            Content.DATA,
            "parquet",
            0,
            Map.of(),
            1,
            Files.size(file),
            1,
            1L,
            1000L,
            null,
            null,
            null,
            null,
            null,
            null);
    RowField withId =
        RowField.row(Stream.concat(row.children().stream(), Stream.of(DataReader.ROW_ID)).toList());
    return new DataReader(table.files(), new TableTypes(table.version()), resources)
        .open(described, withIds ? withId : row, selection, bufferBytes);
  }
}
