package io.snapfeed.release;

import static io.snapfeed.release.FrozenFeed.BUCKET;
import static io.snapfeed.release.FrozenFeed.DROPPED;
import static io.snapfeed.release.FrozenFeed.FOLDER;
import static io.snapfeed.release.FrozenFeed.LATE;
import static io.snapfeed.release.FrozenFeed.LONG;
import static io.snapfeed.release.FrozenFeed.ORDERS;
import static io.snapfeed.release.FrozenFeed.PAUSED;
import static io.snapfeed.release.FrozenFeed.TORN;
import static io.snapfeed.release.FrozenFeed.UNWATCHED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestS3;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Lets a release run a feed, and writes all that it stored to {@link FrozenFeed#FOLDER}. It is run
 * once for each stored format: {@code mvn test -Dquick -Dtest=Freeze -Drelease=CHECKOUT}.
 */
class Freeze {
  private static final List<String> TABLES =
      List.of(ORDERS, LONG, TORN, LATE, PAUSED, DROPPED, UNWATCHED);

  /** Each file is a transaction, and one with a long path fails, which leaves its event open. */
  private static final List<String> STOP_INSIDE_EVENTS =
      List.of(
          "--set=part.size=1KiB",
          "--set=transaction.size=1KiB",
          "--set=kafka.max.request.size=" + FrozenTables.LONG_PATH,
          "--set=gap.grace=0s",
          "--set=tables.exclude=" + UNWATCHED);

  @TempDir private Path folder;
  private Build release;

  @Test
  void freeze() throws IOException {
    assertThat(FOLDER.resolve("stored.zip"))
        .as("what is frozen is never written again")
        .doesNotExist();
    Files.createDirectories(FOLDER);
    release = Build.release(folder);
    try (Lake lake = FrozenFeed.emptyLake(folder);
        ZipOutputStream zip =
            new ZipOutputStream(Files.newOutputStream(folder.resolve("stored.zip")))) {
      try (Broker broker = Broker.start(release, folder, folder.resolve("broker"))) {
        runFeed(lake, broker);
        recordAnswers(broker);
        for (String topic : List.of("cursors", "index", "status", "control")) {
          writeTopic(broker, topic);
        }
      }
      addFolder(zip, "data/kafka/", folder.resolve("broker/kafka"));
      addFolder(zip, "data/", folder.resolve("data"));
      addFolder(zip, "archive/", folder.resolve("archive"));
      add(zip, "audit.pub", Files.readAllBytes(folder.resolve("audit.pub")));
      addLake(zip, lake);
    }
    Files.copy(folder.resolve("stored.zip"), FOLDER.resolve("stored.zip"));
  }

  private void runFeed(Lake lake, Broker broker) {
    List<String> run = new ArrayList<>(List.of("run", "--data-dir=data"));
    run.addAll(List.of("--set=shards=3", "--set=topic.partitions=2"));
    List.of(FrozenFeed.SETTINGS, lake.flags(), broker.flags()).forEach(run::addAll);
    release.run(folder, "keygen", "audit").result();

    FrozenTables tables = new FrozenTables(lake);
    release.run(folder, run, "--once", "--set=tables.exclude=" + LATE).result();
    tables.commitHistory();
    release.run(folder, "baseline", ORDERS, broker.flags()).result();
    release.run(folder, run, "--once", "--set=tables.exclude=" + LATE).result();
    release.run(folder, "archive", "archive", "--key=audit.key", broker.flags()).result();

    release.run(folder, "pause", PAUSED, TORN, broker.flags()).result();
    release.run(folder, "resume", TORN, broker.flags()).result();
    tables.commitUnfinished();
    run.add("--set=start=" + tables.startOfLate());
    runUntilFailing(run, broker);
    tables.loseHistory();
    runUntilFailing(run, broker);
    release.run(folder, "archive", "archive", "--key=audit.key", broker.flags()).result();
    release.run(folder, "baseline", LONG, broker.flags()).result();
  }

  private void runUntilFailing(List<String> run, Broker broker) {
    long began = System.currentTimeMillis();
    try (Snapfeed feed = release.start(folder, run, STOP_INSIDE_EVENTS)) {
      Endpoint http = Endpoint.ready(feed);
      assertThat(http.post("/control/wake", "{\"table\":\"" + LONG + "\"}").statusCode())
          .isEqualTo(202);
      for (String table : List.of(ORDERS, TORN, LATE)) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .untilAsserted(
                () ->
                    assertThat(broker.values("status", table))
                        .as(feed.err())
                        .anyMatch(
                            status ->
                                status.get("reported_at_ms").asLong() > began
                                    && status.get("error").asText().contains("Kafka accepts")));
      }
      broker.awaitViews();
      feed.signal("TERM");
      feed.status();
    }
  }

  /** What the release says about its own feed, as a request, a tab and the answer on each line. */
  private void recordAnswers(Broker broker) throws IOException {
    List<String> answers = new ArrayList<>();
    try (Snapfeed console = release.start(folder, "console", "--data-dir=data", broker.flags())) {
      Endpoint http = Endpoint.ready(console);
      List<String> paths = new ArrayList<>(List.of("/api/tables"));
      for (String table : TABLES) {
        String path = "/api/tables/" + URLEncoder.encode(table, UTF_8).replace("+", "%20");
        paths.addAll(List.of(path, path + "/events", path + "/trend"));
      }
      for (String below :
          List.of(
              "events/2",
              "events/2/files",
              "events/2/partitions",
              "files?ref=v1",
              "diff?from_ref=v1&to_ref=dev")) {
        paths.add("/api/tables/" + ORDERS + "/" + below);
      }
      for (String path : paths) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .untilAsserted(() -> assertThat(http.get(path).statusCode()).as(path).isEqualTo(200));
        answers.add(path + "\t" + Trees.parse(http.get(path).body()));
      }
      console.signal("TERM");
      console.status();
    }
    Files.write(FOLDER.resolve("api.tsv"), answers);
    Files.writeString(
        FOLDER.resolve("status.jsonl"),
        release.run(folder, "status", "--json", broker.flags()).result());
  }

  /** Writes what compaction would leave. Known snapshots are in hex, and the rest is JSON. */
  private static void writeTopic(Broker broker, String topic) throws IOException {
    Map<String, String> lines = new LinkedHashMap<>();
    for (ConsumerRecord<String, byte[]> record : broker.read(topic)) {
      byte[] value = record.value();
      lines.compute(
          record.partition() + " " + record.key(),
          (key, earlier) ->
              value == null
                  ? null
                  : record.key()
                      + "\t"
                      + (record.key().startsWith("snapshots ")
                          ? HexFormat.of().formatHex(value)
                          : new String(value, UTF_8)));
    }
    Files.write(FOLDER.resolve(topic + ".tsv"), lines.values());
  }

  /** Leaves out RocksDB's library and its logs. */
  private static void addFolder(ZipOutputStream zip, String prefix, Path folder)
      throws IOException {
    for (Path file : FrozenFeed.filesUnder(folder)) {
      if (!file.getFileName().toString().matches("librocksdb.*|LOG.*")) {
        add(zip, prefix + folder.relativize(file), Files.readAllBytes(file));
      }
    }
  }

  /** Leaves out the manifest lists of the long table's old snapshots, which nobody reads again. */
  private static void addLake(ZipOutputStream zip, Lake lake) throws IOException {
    StringBuilder catalog = new StringBuilder();
    for (TableIdentifier name : lake.catalog().listTables(Namespace.of("db"))) {
      catalog.append(
          name.name() + "\t" + Lake.metadataLocation(lake.catalog().loadTable(name)) + "\n");
    }
    add(zip, "catalog.tsv", catalog.toString().getBytes(UTF_8));
    Table table = lake.catalog().loadTable(TableIdentifier.of("db", "long"));
    String current = table.currentSnapshot().manifestListLocation();
    try (S3Client s3 = TestS3.client()) {
      for (S3Object object : s3.listObjectsV2Paginator(list -> list.bucket(BUCKET)).contents()) {
        String key = object.key();
        if (!key.startsWith("db/long/metadata/snap-") || current.endsWith(key)) {
          add(
              zip,
              "lake/" + key,
              s3.getObjectAsBytes(get -> get.bucket(BUCKET).key(key)).asByteArray());
        }
      }
    }
  }

  private static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(content);
  }
}
