package io.snapfeed.cli;

import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.service.settings.KafkaSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the usual commands on a table of its own, so that the launcher learns which classes to keep
 * ready. It contacts nothing.
 */
public final class Rehearsal {
  /** The demo's story has had updates, deletes and a rollback by then. */
  private static final int COMMITS = 9;

  private Rehearsal() {}

  /**
   * Takes {@code write} or {@code read}, and a folder. They are two processes, since the classes
   * that write a table are not worth keeping.
   */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[1]).toAbsolutePath();
    System.exit(args[0].equals("write") ? write(folder) : read(folder));
  }

  private static int write(Path folder) throws IOException {
    try (DemoLake lake = new DemoLake("demo", DemoLake.onDisk(folder))) {
      IntStream.range(0, COMMITS).forEach(commit -> lake.step());
    }
    return 0;
  }

  private static int read(Path folder) {
    String table = folder.resolve("warehouse").resolve("shop").resolve("orders").toString();
    int failures =
        Stream.of(
                List.of("--version"),
                List.of("--help"),
                List.of("settings"),
                List.of("scan", table),
                List.of("scan", table, "--json"),
                List.of("changes", table))
            .mapToInt(command -> Main.execute(command.toArray(String[]::new)))
            .sum();
    // A consumer connects only when it is asked for something.
    KafkaSettings.access(new SettingsOptions().load()).consumer(Map.of()).close();
    return failures;
  }
}
