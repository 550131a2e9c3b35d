package io.snapfeed.testing;

import io.snapfeed.event.FileId;
import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.iceberg.storage.Locations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;

/**
 * A JDBC catalog named {@code lake} in which tests make real commits with Iceberg's library. The
 * data files are only named, never written, so a feed that opened one would fail.
 */
public final class Lake implements AutoCloseable {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "region", Types.StringType.get()),
          Types.NestedField.optional(3, "note", Types.StringType.get()));
  public static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(SCHEMA).identity("region").build();

  private static final AtomicLong FILES = new AtomicLong();

  private final Map<String, String> properties;
  private final JdbcCatalog catalog;

  /** Opens the catalog that these properties describe. */
  public Lake(Map<String, String> properties) {
    this.properties = properties;
    Map<String, String> writer = new HashMap<>(properties);
    writer.put(
        "io-impl",
        Locations.isS3(warehouse())
            ? "org.apache.iceberg.aws.s3.S3FileIO"
            : LocalFileIO.class.getName());
    this.catalog = (JdbcCatalog) CatalogUtil.buildIcebergCatalog("lake", writer, null);
  }

  public static Lake onDisk(Path folder) {
    return new Lake(sqlite(folder, folder.resolve("warehouse").toString()));
  }

  public static Lake onS3(Path folder) {
    Map<String, String> properties = sqlite(folder, TestS3.newBucket() + "/warehouse");
    properties.putAll(TestS3.properties());
    return new Lake(properties);
  }

  public JdbcCatalog catalog() {
    return catalog;
  }

  public String warehouse() {
    return properties.get("warehouse");
  }

  /** Iceberg's properties of this catalog. */
  public Map<String, String> properties() {
    return properties;
  }

  /** The flags that make a command watch every table of this catalog. */
  public List<String> flags() {
    return properties.entrySet().stream()
        .flatMap(property -> Stream.of("--set", "catalog.lake." + property))
        .toList();
  }

  /**
   * Creates a table such as {@code db.orders}, partitioned by region. The feed calls it {@code
   * lake.db.orders}.
   */
  public Table create(String name, int formatVersion) {
    return catalog.createTable(
        TableIdentifier.parse(name),
        SCHEMA,
        BY_REGION,
        Map.of("format-version", "" + formatVersion));
  }

  /** A new data file of ten rows, not yet committed. */
  public static DataFile dataFile(Table table, String region) {
    return dataFile(table, region, 10);
  }

  public static DataFile dataFile(Table table, String region, long rows) {
    long number = FILES.incrementAndGet();
    return DataFiles.builder(table.spec())
        .withPath(table.location() + "/data/" + region + "/" + number + ".parquet")
        .withPartitionValues(table.spec().fields().stream().map(field -> region).toList())
        .withRecordCount(rows)
        .withFileSizeInBytes(1000 + number)
        .build();
  }

  /**
   * Deletes two rows of a file: with a deletion vector in format v3, else with a position delete
   * file.
   */
  public static DeleteFile deletesOf(Table table, DataFile file) {
    long number = FILES.incrementAndGet();
    FileMetadata.Builder deletes =
        FileMetadata.deleteFileBuilder(table.specs().get(file.specId()))
            .ofPositionDeletes()
            .withPartition(file.partition())
            .withRecordCount(2)
            .withFileSizeInBytes(500);
    return formatVersion(table) < 3
        ? deletes.withPath(table.location() + "/data/" + number + "-deletes.parquet").build()
        : deletes
            .withPath(table.location() + "/data/vectors.puffin")
            .withFormat(FileFormat.PUFFIN)
            .withReferencedDataFile(file.location())
            .withContentOffset(4 + 40 * number)
            .withContentSizeInBytes(40)
            .build();
  }

  /** Commits one new file for each region to main. */
  public static List<DataFile> append(Table table, String... regions) {
    List<DataFile> files = Stream.of(regions).map(region -> dataFile(table, region)).toList();
    var append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  /** Replaces all rows as PyIceberg does: a delete and an append, in one metadata version. */
  public static DataFile overwrite(Table table, long rows) {
    DataFile file = dataFile(table, "eu", rows);
    Transaction both = table.newTransaction();
    both.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    both.newAppend().appendFile(file).commit();
    both.commitTransaction();
    return file;
  }

  /** Rewrites one file as another with as many rows. */
  public static DataFile compact(Table table, DataFile file) {
    DataFile rewritten = dataFile(table, file.partition().get(0, String.class), file.recordCount());
    table
        .newRewrite()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .deleteFile(file)
        .addFile(rewritten)
        .commit();
    return rewritten;
  }

  public static int formatVersion(Table table) {
    return ((BaseTable) table).operations().current().formatVersion();
  }

  public static String metadataLocation(Table table) {
    return ((BaseTable) table).operations().current().metadataFileLocation();
  }

  /** Every live data and delete file of a snapshot, by a full walk with Iceberg's own reader. */
  public static List<org.apache.iceberg.ContentFile<?>> listing(Table table, long snapshotId) {
    List<org.apache.iceberg.ContentFile<?>> files = new ArrayList<>();
    for (ManifestFile manifest : table.snapshot(snapshotId).allManifests(table.io())) {
      try (var reader =
          manifest.content() == ManifestContent.DATA
              ? ManifestFiles.read(manifest, table.io(), table.specs())
              : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        reader.forEach(files::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }

  /** The identities in {@link #listing}, sorted, as {@code FileId} prints them. */
  public static List<String> liveIds(Table table, long snapshotId) {
    return listing(table, snapshotId).stream().map(Lake::id).sorted().toList();
  }

  public static String id(org.apache.iceberg.ContentFile<?> file) {
    return new FileId(
            file.location(), file instanceof DeleteFile deletes ? deletes.contentOffset() : null)
        .toString();
  }

  @Override
  public void close() {
    catalog.close();
  }

  private static Map<String, String> sqlite(Path folder, String warehouse) {
    return new TreeMap<>(
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + folder.resolve("catalog.db") + "?busy_timeout=30000",
            "warehouse",
            warehouse,
            "jdbc.schema-version",
            "V1"));
  }
}
