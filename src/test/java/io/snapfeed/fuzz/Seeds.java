package io.snapfeed.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import io.snapfeed.archive.ArchiveFiles;
import io.snapfeed.codec.Encoding;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.rows.format.ConnectRowFormat;
import io.snapfeed.rows.format.JsonRowFormat;
import io.snapfeed.rows.format.RowRecords;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.triggers.webhook.WebhookBodies;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/** Valid inputs of every target: the files of real commits, and what the feed makes of them. */
final class Seeds {
  static final Schema TYPED =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "price", Types.DecimalType.of(9, 2)),
          Types.NestedField.optional(3, "day", Types.DateType.get()),
          Types.NestedField.optional(4, "key", Types.UUIDType.get()),
          Types.NestedField.optional(5, "code", Types.FixedType.ofLength(2)),
          Types.NestedField.optional(6, "ratio", Types.DoubleType.get()),
          Types.NestedField.optional(7, "at", Types.TimestampType.withZone()),
          Types.NestedField.optional(
              8,
              "tags",
              Types.MapType.ofOptional(
                  9,
                  10,
                  Types.StringType.get(),
                  Types.ListType.ofOptional(11, Types.StringType.get()))));

  private static final String TEMPLATE =
      """
      {"job": "refresh \\"{{table}}\\": {{summary}}", "rows": [{{counts.added.records}}], "all": {{record}}}\
      """;

  /** A value of each kind that has a parser of its own. */
  private static final String SETTINGS =
      """
      webhook.a-name-that-is-longer-than-forty-bytes.on=data,schema
      webhook.jobs.url=https://jobs.invalid/iceberg?key=1
      webhook.jobs.secret=whsec_YSBrZXkgdGhhdCBzaWducyBvbmx5IHRoZXNlIHRlc3Rz
      webhook.jobs.header.Authorization=Bearer ${env:TOKEN}
      webhook.jobs.body={"job": "{{table}}"}
      webhook.jobs.min-interval=PT5M
      spark.sql.catalog.lake.uri=jdbc:postgresql://user:password@db.invalid/lake
      tables=lake.shop.*,lake.db.order?
      start=2026-03-31 23:59:00
      poll.interval=500ms
      part.size=256KiB
      shards=12
      topic.prefix=snapfeed
      data.dir=some/folder
      rows.key=lake.shop.orders:id;lake.shop.items:order_id,line
      rows.columns.mask=email,address.street
      rows.format=connect
      alert.loss.max-removed=12.5%
      console.job-link.spark=https://spark.invalid/history/{app-id}
      registry.url=https://registry.invalid:8081
      """;

  private final Map<Target, List<byte[]>> seeds = new EnumMap<>(Target.class);

  Seeds(Path folder) throws IOException {
    try (Lake lake = Lake.onDisk(folder)) {
      for (int format = 1; format <= 3; format++) {
        commitEveryKindOfChange(lake.create("db.v" + format, format));
      }
      for (String codec : List.of("uncompressed", "gzip", "snappy", "zstd")) {
        commitEveryType(lake, codec);
      }
      addTableFiles(Path.of(lake.warehouse()));
      addRecords(folder, Path.of(lake.warehouse(), "db", "v3"));
      seeds.put(Target.PARQUET_FILE, DataFileInputs.seeds(lake, FileFormat.PARQUET));
      seeds.put(Target.ORC_FILE, DataFileInputs.seeds(lake, FileFormat.ORC));
      seeds.put(Target.AVRO_FILE, DataFileInputs.seeds(lake, FileFormat.AVRO));
    }
    RowRecords.updates(new JsonRowFormat()).forEach(row -> add(Target.JSON_ROW, row));
    RowRecords.updates(new ConnectRowFormat()).forEach(row -> add(Target.JSON_ROW, row));
    add(Target.AVRO_ROW, RowRecords.avroInsert());
    add(Target.TRIGGER, WebhookBodies.sampleTrigger());
    add(Target.ALERT, WebhookBodies.sampleAlert());
    add(Target.WEBHOOK_TEMPLATE, TEMPLATE.getBytes(UTF_8));
    add(Target.PROPERTIES_SETTINGS, SETTINGS.getBytes(UTF_8));
    add(Target.YAML_SETTINGS, SETTINGS.replaceAll("(?m)^(.*?)=(.*)$", "$1: '$2'").getBytes(UTF_8));
  }

  List<byte[]> of(Target target) {
    return seeds.get(target);
  }

  /** Uncompressed, so that a changed byte is a changed value. */
  private static void commitEveryKindOfChange(Table table) {
    table
        .updateProperties()
        .set("write.avro.compression-codec", "uncompressed")
        .set("write.manifest.compression-codec", "uncompressed")
        .commit();
    List<DataFile> files = Lake.append(table, "eu", "us");
    long first = table.currentSnapshot().snapshotId();
    if (Lake.formatVersion(table) > 1) {
      table.newRowDelta().addDeletes(Lake.deletesOf(table, files.get(0))).commit();
    }
    table.newOverwrite().deleteFile(files.get(1)).addFile(Lake.dataFile(table, "asia")).commit();
    table.manageSnapshots().createTag("v1", first).setMaxRefAgeMs("v1", 1L << 40).commit();
    table.updateSchema().renameColumn("note", "remark").commit();
    table.replaceSortOrder().asc("id").commit();
    table.manageSnapshots().rollbackTo(first).commit();
  }

  private static void commitEveryType(Lake lake, String codec) {
    PartitionSpec spec =
        PartitionSpec.builderFor(TYPED)
            .bucket("id", 4)
            .identity("price")
            .identity("day")
            .identity("key")
            .identity("code")
            .identity("ratio")
            .hour("at")
            .build();
    Table table =
        lake.catalog()
            .createTable(
                TableIdentifier.of("db", codec),
                TYPED,
                spec,
                Map.of(
                    "write.avro.compression-codec",
                    codec,
                    "write.manifest.compression-codec",
                    codec,
                    "write.metadata.compression-codec",
                    codec.equals("gzip") ? "gzip" : "none"));
    Map<Integer, ByteBuffer> bounds =
        IntStream.rangeClosed(1, 7)
            .boxed()
            .collect(Collectors.toMap(id -> id, id -> ByteBuffer.allocate(Long.BYTES)));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(spec)
                .withPath(table.location() + "/data/a.parquet")
                .withPartitionValues(
                    List.of(
                        "3",
                        "12.50",
                        "2026-03-31",
                        new UUID(1, 2).toString(),
                        "ab",
                        "0.5",
                        "493000"))
                .withMetrics(
                    new Metrics(
                        10L,
                        Map.of(1, 80L),
                        Map.of(1, 10L),
                        Map.of(1, 0L),
                        Map.of(),
                        bounds,
                        bounds))
                .withFileSizeInBytes(1000)
                .build())
        .commit();
  }

  private void addTableFiles(Path warehouse) throws IOException {
    try (Stream<Path> files = Files.walk(warehouse)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = file.getFileName().toString();
        add(
            Locations.isMetadataFile(name)
                ? Target.METADATA
                : name.startsWith("snap-") ? Target.MANIFEST_LIST : Target.MANIFEST,
            Files.readAllBytes(file));
      }
    }
  }

  private void addRecords(Path folder, Path table) throws IOException {
    List<byte[]> values =
        Snapfeed.run(folder, "scan", table, "--json", "--set", "files.statistics=true")
            .result()
            .lines()
            .map(line -> line.getBytes(UTF_8))
            .toList();
    for (byte[] value : values) {
      FeedRecord record = new JsonCodec().decode(value);
      add(Target.JSON_RECORD, value);
      add(Target.AVRO_RECORD, Encoding.SINGLE_OBJECT.encode(record));
      add(Target.AVRO_RECORD, Encoding.CONFLUENT.encode(record));
    }
    byte[] segment = ArchiveFiles.segment(table.toString(), values.subList(0, 2));
    add(Target.SEGMENT, segment);
    try (InputStream unpacked = new ZstdInputStream(new ByteArrayInputStream(segment))) {
      add(Target.SEGMENT, unpacked.readAllBytes());
    }
    ArchiveFiles.checkpoints(table.toString(), values.subList(0, 2))
        .forEach(checkpoint -> add(Target.CHECKPOINT, checkpoint));
  }

  private void add(Target target, byte[] seed) {
    seeds.computeIfAbsent(target, key -> new ArrayList<>()).add(seed);
  }
}
