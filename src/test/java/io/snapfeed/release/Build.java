package io.snapfeed.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.Snapfeed;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One build of the {@code snapfeed} command. */
record Build(String name, String classPath) {
  private static final String CLASS_PATH = "java.class.path";

  /** The code under test. */
  static final Build CURRENT = new Build("this checkout", System.getProperty(CLASS_PATH));

  /** The checkout that {@code -Drelease} names, in which {@code ./snapfeed} has been run. */
  static Build release(Path folder) throws IOException {
    String checkout = System.getProperty("release");
    assertThat(checkout).as("-Drelease=CHECKOUT").isNotNull();
    Path built = Path.of(checkout, "target", "launcher").toAbsolutePath();
    Build release =
        new Build(
            "the release",
            built.resolve("snapfeed.jar")
                + File.pathSeparator
                + Files.readString(built.resolve("classpath")).strip());
    assertThat(release.run(folder, "--version").result())
        .as("only a jar has a version, so this is not the code under test")
        .matches("snapfeed \\d\\S*\\s*");
    return release;
  }

  /** As {@link Snapfeed#start}, which takes its class path from the system property. */
  Snapfeed start(Path folder, Object... arguments) {
    System.setProperty(CLASS_PATH, classPath);
    try {
      return Snapfeed.start(folder, arguments);
    } finally {
      System.setProperty(CLASS_PATH, CURRENT.classPath);
    }
  }

  /** Runs the command to its end. */
  Snapfeed run(Path folder, Object... arguments) {
    try (Snapfeed command = start(folder, arguments)) {
      command.status();
      return command;
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
