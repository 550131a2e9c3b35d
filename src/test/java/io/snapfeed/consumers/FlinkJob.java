package io.snapfeed.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A streaming Flink SQL query in a process of its own. */
final class FlinkJob implements AutoCloseable {
  private final Path folder = Scratch.folder("flink");
  private final Process process;

  FlinkJob(String table, String query) throws IOException {
    process =
        Installed.java(
                "flink", folder, List.of("src/test/consumers/flink/RunSql.java", table, query))
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
  }

  /** Waits until the query's result is these rows, which are spelled as {@code [1, eu]}. */
  void awaitResult(String... rows) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .failFast(() -> assertThat(process.isAlive()).as(errors()).isTrue())
        .untilAsserted(() -> assertThat(result()).containsExactlyInAnyOrder(rows));
  }

  /** Waits for the job to fail, and returns what it said. */
  String awaitFailure() throws IOException {
    await().atMost(Snapfeed.PATIENCE).until(() -> errors().contains("Caused by"));
    return errors();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Scratch.delete(folder);
  }

  private List<String> result() throws IOException {
    List<String> rows = new ArrayList<>();
    for (String change : Files.readAllLines(folder.resolve("out"))) {
      if (change.startsWith("+")) {
        rows.add(change.substring(2));
      } else {
        assertThat(rows.remove(change.substring(2))).as("%s takes a row back", change).isTrue();
      }
    }
    return rows;
  }

  private String errors() throws IOException {
    return Files.readString(folder.resolve("err"));
  }
}
