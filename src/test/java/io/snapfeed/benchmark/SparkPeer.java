package io.snapfeed.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.testing.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * A local Spark session in a process of its own. {@code -Dbenchmark.python} names a Python that has
 * {@code pyspark}, and {@code -Dbenchmark.spark-runtime} Iceberg's jar for that Spark.
 */
final class SparkPeer implements AutoCloseable {
  private static final String PYTHON = System.getProperty("benchmark.python");
  private static final String RUNTIME = System.getProperty("benchmark.spark-runtime");

  private final Path folder = Scratch.folder("spark");
  private final Process process;

  SparkPeer(String heap) throws IOException {
    Path script = folder.resolve("changelog.py");
    try (InputStream source = SparkPeer.class.getResourceAsStream("/benchmark/changelog.py")) {
      Files.copy(source, script);
    }
    ProcessBuilder command =
        new ProcessBuilder(
                PYTHON,
                script.toString(),
                Path.of(RUNTIME).toAbsolutePath().toString(),
                Benchmarks.FOLDER.toString(),
                heap)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().put("PYSPARK_PYTHON", PYTHON);
    command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    process = command.start();
    answer();
  }

  static boolean isInstalled() {
    return PYTHON != null && RUNTIME != null;
  }

  /** Deletes the rows that have an even id of the source, and updates those with its others. */
  void merge(String table, String source) throws IOException {
    ask("merge " + table + " " + source);
    answer();
  }

  /** Of the changes of a version's current snapshot. */
  RowDigest changes(String table, int version) throws IOException {
    Snapshot snapshot =
        Peer.load(WideTable.location(table, version), new LocalFileIO()).currentSnapshot();
    ask("changes " + table + " " + snapshot.parentId() + " " + snapshot.snapshotId());
    RowDigest digest = RowDigest.EMPTY;
    for (JsonNode change : Json.read(answer().getBytes(UTF_8), JsonNode.class, "Spark's answer")) {
      RowDigest row = RowDigest.of(change.get(1).asLong(), change.get(2).asInt());
      boolean isAdded = Set.of("INSERT", "UPDATE_AFTER").contains(change.get(0).asText());
      digest = isAdded ? digest.plus(row) : digest.minus(row);
    }
    return digest;
  }

  /** The CPU seconds so far of Spark's JVM. Those of Python are left out. */
  double cpu() {
    return process.children().mapToDouble(Cost::cpuOf).sum();
  }

  @Override
  public void close() {
    Stream.concat(process.descendants(), Stream.of(process.toHandle()))
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    Scratch.delete(folder);
  }

  private void ask(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
  }

  private String answer() throws IOException {
    return requireNonNull(process.inputReader(UTF_8).readLine(), "Spark has ended");
  }
}
