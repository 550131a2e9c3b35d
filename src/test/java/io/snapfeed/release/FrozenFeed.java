package io.snapfeed.release;

import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestS3;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import software.amazon.awssdk.services.s3.S3Client;

/** The feed that {@link Freeze} left in the test resources. The README beside it describes it. */
final class FrozenFeed {
  static final Path FOLDER = Path.of("src/test/resources/frozen/format-1/feed").toAbsolutePath();
  static final String BUCKET = "lake";

  static final String ORDERS = "lake.db.orders";
  static final String LONG = "lake.db.long";
  static final String TORN = "lake.db.torn";
  static final String LATE = "lake.db.late";
  static final String PAUSED = "lake.db.`a b.c`";
  static final String DROPPED = "lake.db.dropped";
  static final String UNWATCHED = "lake.db.unwatched";

  /** Without {@code baseline.max-age=0} the frozen tables would come to owe baselines by age. */
  static final List<String> SETTINGS =
      List.of("--set=follow=main,dev", "--set=baseline.max-age=0", "--set=poll.interval=200ms");

  private FrozenFeed() {}

  /** Unpacks {@code data}, {@code archive}, {@code lake} and the rest into a folder. */
  static void unpack(Path folder) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(FOLDER.resolve("stored.zip"))) {
      for (Path entry : filesUnder(zip.getPath("/"))) {
        Path file = folder.resolve(entry.toString().substring(1));
        Files.createDirectories(file.getParent());
        Files.copy(entry, file);
      }
    }
  }

  /** A file of keys and values, with a tab between them. */
  static Map<String, String> lines(String file) throws IOException {
    Map<String, String> values = new TreeMap<>();
    for (String line : Files.readAllLines(FOLDER.resolve(file))) {
      String[] keyAndValue = line.split("\t", 2);
      values.put(keyAndValue[0], keyAndValue[1]);
    }
    return values;
  }

  /** A catalog without tables, in the bucket that the frozen metadata names. */
  static Lake emptyLake(Path folder) {
    TestS3.ensureBucket(BUCKET);
    Map<String, String> properties = new TreeMap<>(TestS3.properties());
    properties.put("type", "jdbc");
    properties.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db") + "?busy_timeout=30000");
    properties.put("jdbc.schema-version", "V1");
    properties.put("warehouse", "s3://" + BUCKET);
    return new Lake(properties);
  }

  /** Puts the tables of an unpacked feed back where they were. */
  static Lake restoreLake(Path folder) throws IOException {
    Lake lake = emptyLake(folder);
    Path objects = folder.resolve("lake");
    try (S3Client s3 = TestS3.client()) {
      for (Path file : filesUnder(objects)) {
        s3.putObject(put -> put.bucket(BUCKET).key(objects.relativize(file).toString()), file);
      }
    }
    for (String line : Files.readAllLines(folder.resolve("catalog.tsv"))) {
      String[] nameAndLocation = line.split("\t", 2);
      lake.catalog()
          .registerTable(TableIdentifier.of("db", nameAndLocation[0]), nameAndLocation[1]);
    }
    return lake;
  }

  static List<Path> filesUnder(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
