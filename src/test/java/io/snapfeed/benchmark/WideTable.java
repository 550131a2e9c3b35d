package io.snapfeed.benchmark;

import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Tables of 20 columns with statistics, written by Iceberg's library as {@code v1.metadata.json}
 * and so on. They have no catalog, so that a benchmark can make any version current at any moment.
 */
public final class WideTable implements TableOperations {
  private static final int COLUMNS = 20;
  private static final int FILES_PER_PARTITION = 1000;
  private static final long MANIFEST_BYTES = 8 << 20;
  private static final FileIO IO = new LocalFileIO();
  public static final Schema SCHEMA =
      new Schema(
          IntStream.rangeClosed(1, COLUMNS)
              .mapToObj(
                  id ->
                      Types.NestedField.optional(
                          id, "c" + id, isText(id) ? Types.StringType.get() : Types.LongType.get()))
              .toList());
  public static final PartitionSpec SPEC = PartitionSpec.builderFor(SCHEMA).identity("c1").build();

  private final String name;
  private TableMetadata current;
  private int version;

  private WideTable(String name) {
    this.name = name;
  }

  /** Creates the table and lets the writer commit to it, unless an earlier run has. */
  static void once(String name, Consumer<Table> writer) throws IOException {
    once(name, SCHEMA, SPEC, Map.of(), writer);
  }

  /** The same for a table of another shape. */
  static void once(
      String name,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties,
      Consumer<Table> writer)
      throws IOException {
    Path folder = Benchmarks.FOLDER.resolve(name);
    if (!Files.exists(folder.resolve("done"))) {
      if (Files.exists(folder)) {
        Scratch.delete(folder);
      }
      WideTable operations = new WideTable(name);
      operations.commit(
          null, TableMetadata.newTableMetadata(schema, spec, folder.toString(), properties));
      writer.accept(new BaseTable(operations, name));
      Files.createFile(folder.resolve("done"));
    }
  }

  /**
   * Makes a table with the same commits, whose metadata files and manifest lists have locations of
   * their own. It has its own UUID too, or the feed would ask whether each copy was renamed from
   * another. Versions before the first are left out.
   */
  static void copy(String from, String to, int firstVersion) throws IOException {
    Path source = Benchmarks.FOLDER.resolve(from);
    Path target = Benchmarks.FOLDER.resolve(to);
    if (Files.exists(target.resolve("done"))) {
      return;
    }
    Files.createDirectories(target.resolve("metadata"));
    String uuid = UUID.randomUUID().toString();
    try (Stream<Path> files = Files.list(source.resolve("metadata"))) {
      for (Path file : files.toList()) {
        Path copy = target.resolve(source.relativize(file));
        Files.deleteIfExists(copy);
        if (file.toString().endsWith(".json")) {
          if (Integer.parseInt(file.getFileName().toString().replaceAll("\\D", ""))
              < firstVersion) {
            continue;
          }
          Files.writeString(
              copy,
              Files.readString(file)
                  .replace(source.toString(), target.toString())
                  .replaceFirst("(\"table-uuid\" ?: ?\")[^\"]+", "$1" + uuid));
        } else if (file.getFileName().toString().startsWith("snap-")) {
          Files.createLink(copy, file);
        }
      }
    }
    Files.createFile(target.resolve("done"));
  }

  /** Version 1 is the empty table. */
  static String location(String name, int version) {
    return Benchmarks.FOLDER
        .resolve(name)
        .resolve("metadata")
        .resolve("v" + version + ".metadata.json")
        .toString();
  }

  /** The same file for the same number. */
  public static DataFile file(Table table, int number) {
    Random random = new Random(number);
    long rows = 100_000L + random.nextInt(900_000);
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (int id = 1; id <= COLUMNS; id++) {
      sizes.put(id, (long) random.nextInt(5_000_000));
      values.put(id, rows);
      nulls.put(id, id % 3 == 0 ? random.nextInt(1000) : 0L);
      long least = random.nextInt(1_000_000);
      lower.put(id, bound(id, least));
      upper.put(id, bound(id, least + random.nextInt(1_000_000)));
    }
    long bytes = rows * 100 + random.nextInt(1000);
    return describe(table, number, random)
        .withFileSizeInBytes(bytes)
        .withMetrics(new Metrics(rows, sizes, values, nulls, Map.of(), lower, upper))
        .withSplitOffsets(List.of(4L))
        .build();
  }

  /** A file's path and partition. */
  static DataFiles.Builder describe(Table table, int number, Random random) {
    String partition = "c1=" + number / FILES_PER_PARTITION;
    return DataFiles.builder(table.spec())
        .withPartitionPath(partition)
        .withPath(
            "s3://lake/warehouse/db/table/data/"
                + partition
                + "/00000-"
                + number
                + "-"
                + new UUID(random.nextLong(), random.nextLong())
                + "-0-00001.parquet");
  }

  static ManifestWriter<DataFile> newManifest(Table table) {
    return ManifestFiles.write(
        2,
        table.spec(),
        IO.newOutputFile(table.location() + "/metadata/" + UUID.randomUUID() + "-m0.avro"),
        null);
  }

  /**
   * One commit of many files, in manifests of the library's default size, without holding them all.
   */
  public static void appendMany(Table table, int from, int to) {
    AppendFiles append = table.newFastAppend();
    manifests(table, from, to).forEach(append::appendManifest);
    append.commit();
  }

  /** Manifests that no snapshot has yet, so that any number of tables can append them. */
  public static List<ManifestFile> manifests(Table table, int from, int to) {
    List<ManifestFile> manifests = new ArrayList<>();
    for (int next = from; next < to; ) {
      ManifestWriter<DataFile> writer = newManifest(table);
      try (writer) {
        while (next < to && (next % 250 != 0 || writer.length() < MANIFEST_BYTES)) {
          writer.add(file(table, next++));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      manifests.add(writer.toManifestFile());
    }
    return manifests;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    String location = location(name, ++version);
    TableMetadataParser.write(next, IO.newOutputFile(location));
    current =
        TableMetadata.buildFrom(next)
            .discardChanges()
            .setPreviousFileLocation(null)
            .withMetadataLocation(location)
            .build();
  }

  @Override
  public FileIO io() {
    return IO;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return Benchmarks.FOLDER.resolve(name).resolve("metadata").resolve(fileName).toString();
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }

  private static boolean isText(int id) {
    return id % 4 == 0;
  }

  private static ByteBuffer bound(int id, long value) {
    return isText(id)
        ? Conversions.toByteBuffer(Types.StringType.get(), "value-" + value)
        : Conversions.toByteBuffer(Types.LongType.get(), value);
  }
}
