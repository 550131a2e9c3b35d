package io.snapfeed.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.Programs;
import io.snapfeed.testing.Snapfeed;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What {@code .ci/install-consumers} has installed. */
final class Installed {
  private Installed() {}

  static Path folder(String name) {
    Path folder = Programs.tools().resolve("consumers").resolve(name);
    assertThat(folder).as("Run .ci/install-consumers").isDirectory();
    return folder;
  }

  /** A JVM that has one folder's jars, and none of the project's. */
  static ProcessBuilder java(String jars, Path temporary, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Snapfeed.JAVA,
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                folder(jars) + "/*"));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }
}
