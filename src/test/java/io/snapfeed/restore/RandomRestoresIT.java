package io.snapfeed.restore;

import static io.snapfeed.restore.Restores.copied;
import static io.snapfeed.restore.Restores.inPlace;
import static io.snapfeed.restore.WatchedLake.filesIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Ref;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.rows.RandomRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Seeded histories, restored at every step once the tables' metadata is gone. {@code
 * -Drestore.seed=N} begins at another seed, and {@code -Drestore.tables=N} and {@code
 * -Drestore.steps=N} run at length.
 */
class RandomRestoresIT {
  private static final long SEED = Long.getLong("restore.seed", 1);
  private static final int TABLES = Integer.getInteger("restore.tables", 2);
  private static final int STEPS = Integer.getInteger("restore.steps", 12);

  @RegisterExtension static final WatchedLake LAKE = new WatchedLake("files.statistics=true");

  private final Path warehouse = Path.of(LAKE.lake.warehouse());
  private final Path backup = LAKE.folder.resolve("backup");

  private record Step(String table, Point point, Map<Object, Long> rows, List<String> story) {}

  @Test
  void everyStepHasItsRowsInPlaceCopiedAndMapped() throws IOException {
    List<Step> steps = play();
    MemoryTopic log = Restores.logOf(LAKE.kafka);
    Scratch.delete(warehouse);

    check(steps, log, inPlace(warehouse + "=" + backup));
    Files.move(backup, warehouse);
    check(steps, log, inPlace());
    check(steps, log, copied());
  }

  private List<Step> play() throws IOException {
    List<RandomRows> histories =
        LongStream.range(SEED, SEED + TABLES)
            .mapToObj(seed -> new RandomRows(LAKE.lake, seed))
            .toList();
    List<Step> steps = new ArrayList<>();
    for (int step = 0; step < STEPS; step++) {
      histories.forEach(RandomRows::step);
      LAKE.feed.catchUp(histories.stream().map(RandomRows::name).toArray(String[]::new));
      backUpDataFiles();
      Map<String, Long> ends = Restores.endsOf(LAKE.kafka);
      for (RandomRows history : histories) {
        steps.add(
            new Step(
                history.name(),
                new Point.Sequence(Ref.MAIN, ends.get(history.name())),
                history.rowsAt(history.metadataLocation()),
                List.copyOf(history.story())));
      }
    }
    return steps;
  }

  private void check(List<Step> steps, MemoryTopic log, RestoreOptions options) {
    try (Restorer restorer = LAKE.restores.restorer(options, RestoreProgress.NONE)) {
      for (Step step : steps) {
        TableHistory history =
            step.story().size() % 2 == 0
                ? log.history(step.table())
                : Restores.withoutHints(log, step.table());
        RestoredTable restored =
            Restores.restore(restorer, history, step.point(), LAKE.newFolder(), Optional.empty());
        assertThat(LAKE.rowsOf(restored))
            .as("%s after %s", step.table(), step.story())
            .isEqualTo(step.rows());
      }
    }
  }

  private void backUpDataFiles() throws IOException {
    for (Path file : filesIn(warehouse)) {
      Path saved = backup.resolve(warehouse.relativize(file));
      if (!file.getParent().endsWith("metadata") && !Files.exists(saved)) {
        Files.createDirectories(saved.getParent());
        Files.copy(file, saved);
      }
    }
  }
}
