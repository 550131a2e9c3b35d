package io.snapfeed.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Ref;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.log.MemoryTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Restores tables that Spark and PyIceberg wrote, where their recordings lie beside the checkout.
 * It takes a sample, and with {@code -Drestore.all} every step of every table in every way.
 */
@EnabledIf("hasRecordings")
class RecordedRestoresIT {
  private static final Path TABLES = Path.of("../shared/corpus/tables");
  private static final boolean ALL = Boolean.getBoolean("restore.all");
  private static final Pattern SAMPLE =
      Pattern.compile(
          ".*(inherited|duplicate|equality_scopes|imported|vectors|partition_types)\\w*");
  private static final int SAMPLED_STEPS = 3;

  private final KafkaAccess kafka = TestKafka.newFeed();
  private final S3Client s3 = TestS3.client();
  private final SoftAssertions softly = new SoftAssertions();
  private final List<Step> steps = new ArrayList<>();

  @TempDir private Path folder;

  private record Step(Recording recording, int number, long sequence) {
    String table() {
      return "lake." + recording.table();
    }

    @Override
    public String toString() {
      return recording.table() + " after step " + number;
    }
  }

  static boolean hasRecordings() {
    return Files.isDirectory(TABLES);
  }

  @Test
  void eachStepHasTheRowsThatItsWriterRead() throws Exception {
    List<Recording> recordings = recordings();
    TestS3.ensureBucket("lake");
    try (s3;
        Lake lake = Lake.onS3(folder);
        Restores restores = new Restores(lake.properties())) {
      play(recordings, lake);
      MemoryTopic log = Restores.logOf(kafka);
      String replica = TestS3.newBucket();
      String audit = TestS3.newBucket();

      // Only the data files are left, and those that expiry took are back.
      forEachObject(recordings, (key, file) -> delete(key));
      forEachDataFile(recordings, (key, file) -> put("lake", key, file));
      restore(restores, log, audit + "/shared", Restores.inPlace()).forEach(Runnable::run);
      List<Runnable> checksOfCopies = restore(restores, log, folder + "/copied", Restores.copied());

      forEachDataFile(recordings, (key, file) -> delete(key));
      forEachDataFile(recordings, (key, file) -> put(replica.substring(5), "of/" + key, file));
      checksOfCopies.forEach(Runnable::run);
      restore(restores, log, folder + "/mapped", Restores.inPlace("s3://lake=" + replica + "/of"))
          .forEach(Runnable::run);
    }
    assertThat(steps).isNotEmpty();
    softly.assertAll();
    System.out.printf("Restored %d steps of %d tables.%n", steps.size(), recordings.size());
  }

  /** Returns the checks of the results. */
  private List<Runnable> restore(
      Restores restores, MemoryTopic log, String parent, RestoreOptions options) {
    List<Runnable> checks = new ArrayList<>();
    try (Restorer restorer = restores.restorer(options, RestoreProgress.NONE)) {
      for (Step step : steps) {
        for (boolean hinted : ALL ? List.of(true, false) : List.of(step.number() % 2 == 0)) {
          String to =
              "%s/%s-%d-%s".formatted(parent, step.table(), step.number(), hinted ? "new" : "old");
          TableHistory history =
              hinted ? log.history(step.table()) : Restores.withoutHints(log, step.table());
          Point point = new Point.Sequence(Ref.MAIN, step.sequence());
          softly
              .assertThatCode(
                  () -> {
                    RestoredTable restored =
                        Restores.restore(restorer, history, point, to, Optional.empty());
                    checks.add(() -> check(step, restores.open(restored)));
                  })
              .as(to)
              .doesNotThrowAnyException();
        }
      }
    }
    return checks;
  }

  private void check(Step step, Table table) {
    softly
        .assertThatCode(
            () ->
                assertThat(Restores.rowsOf(table))
                    .isEqualTo(
                        Restores.counted(
                            table.schema(),
                            step.recording().rowsAt(step.number(), table.schema()))))
        .as(table.location())
        .doesNotThrowAnyException();
  }

  /** Moves all tables a step at a time, and notes where each step ends in the log. */
  private void play(List<Recording> recordings, Lake lake) throws SQLException {
    lake.catalog().createNamespace(Namespace.of("db"));
    try (TestFeed feed = new TestFeed(kafka, lake);
        Connection catalog = DriverManager.getConnection(lake.properties().get("uri"))) {
      for (int number = 0; ; number++) {
        int step = number;
        List<Recording> moving =
            recordings.stream().filter(recording -> step < recording.steps().size()).toList();
        if (moving.isEmpty()) {
          return;
        }
        for (Recording recording : moving) {
          recording.keys(step, "created").forEach(key -> put("lake", key, recording.object(key)));
          point(catalog, recording.table().replace("db.", ""), recording.metadataAt(step));
        }
        List<Recording> present =
            moving.stream().filter(recording -> recording.metadataAt(step) != null).toList();
        feed.catchUp(present.stream().map(one -> "lake." + one.table()).toArray(String[]::new));
        Map<String, Long> ends = Restores.endsOf(kafka);
        moving.forEach(recording -> recording.keys(step, "deleted").forEach(this::delete));
        present.stream()
            .filter(recording -> recording.hasRowsAt(step))
            .filter(recording -> ALL || step >= recording.steps().size() - SAMPLED_STEPS)
            .forEach(one -> steps.add(new Step(one, step, ends.get("lake." + one.table()))));
      }
    }
  }

  private static void point(Connection catalog, String name, String metadata) throws SQLException {
    try (PreparedStatement statement =
        catalog.prepareStatement(
            metadata == null
                ? "DELETE FROM iceberg_tables WHERE table_name = ?"
                : "REPLACE INTO iceberg_tables VALUES ('lake', 'db', ?, ?, NULL, 'TABLE')")) {
      statement.setString(1, name);
      if (metadata != null) {
        statement.setString(2, metadata);
      }
      statement.executeUpdate();
    }
  }

  private static List<Recording> recordings() throws IOException {
    try (Stream<Path> folders = Files.list(TABLES)) {
      return folders
          .filter(one -> Files.exists(one.resolve("rows.json")))
          .filter(one -> ALL || SAMPLE.matcher(one.toString()).matches())
          .sorted()
          .map(Recording::in)
          .toList();
    }
  }

  private static void forEachObject(List<Recording> recordings, BiConsumer<String, Path> action) {
    recordings.forEach(one -> one.allKeys().forEach(key -> action.accept(key, one.object(key))));
  }

  private static void forEachDataFile(List<Recording> recordings, BiConsumer<String, Path> action) {
    forEachObject(
        recordings,
        (key, file) -> {
          if (!key.contains("/metadata/")) {
            action.accept(key, file);
          }
        });
  }

  private void put(String bucket, String key, Path file) {
    s3.putObject(request -> request.bucket(bucket).key(key), file);
  }

  private void delete(String key) {
    s3.deleteObject(request -> request.bucket("lake").key(key));
  }
}
