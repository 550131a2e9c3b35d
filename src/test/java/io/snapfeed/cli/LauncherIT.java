package io.snapfeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The distribution's launcher, whatever has become of its archive of classes. */
class LauncherIT {
  private static final String FROM_ARCHIVE = "io.snapfeed.cli.Main source: shared objects file";

  @TempDir Path folder;
  private Path home;

  @Test
  void itStartsFromItsArchiveAndWithoutOneThatItCannotUse() throws Exception {
    home = Distribution.unpack(Path.of(""), folder.resolve("snapfeed's home"));
    Path cache = Files.createFile(home.resolve("cache"));
    assertThat(classesOfARun()).as("where it cannot write").doesNotContain(FROM_ARCHIVE);

    Files.delete(cache);
    // Java 17 archives no class of a jar whose path has a space.
    home = Files.move(home, folder.resolve("snapfeed"));
    assertThat(classesOfARun()).as("in its first run").contains(FROM_ARCHIVE);
    Path archive = archive();
    FileTime made = Files.getLastModifiedTime(archive);
    assertThat(classesOfARun()).contains(FROM_ARCHIVE);
    assertThat(Files.getLastModifiedTime(archive())).isEqualTo(made);

    byte[] whole = Files.readAllBytes(archive);
    byte[] damaged = whole.clone();
    Arrays.fill(damaged, whole.length / 4, whole.length / 2, (byte) 7);
    for (byte[] content : List.of(damaged, Arrays.copyOf(whole, whole.length / 2), new byte[0])) {
      replace(archive, content);
      assertThat(classesOfARun()).as("with a broken archive").doesNotContain(FROM_ARCHIVE);
    }

    Files.setLastModifiedTime(only(home.resolve("lib"), "picocli"), made);
    assertThat(classesOfARun()).as("once a jar has changed").contains(FROM_ARCHIVE);
    replace(archive(), whole);
    assertThat(classesOfARun()).as("with a stale archive").doesNotContain(FROM_ARCHIVE);
  }

  /** Fails unless the command prints its version and nothing else. */
  private String classesOfARun() throws Exception {
    Path classes = Files.createTempFile(folder, "classes", ".txt");
    ProcessBuilder command =
        new ProcessBuilder(home.resolve("snapfeed").toString(), "--version")
            .redirectErrorStream(true);
    command.environment().put("JAVA_OPTS", "-Xlog:class+load:file=" + classes);
    command.environment().put("SNAPFEED_POLL_INTERVAL", "none that a rehearsal could run with");
    Process process = command.start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .matches("snapfeed \\d\\S*\\n");
    assertThat(process.waitFor()).isZero();
    return Files.readString(classes);
  }

  private Path archive() throws IOException {
    return only(home.resolve("cache"), "\\.jsa$");
  }

  private static Path only(Path folder, String name) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      List<Path> found =
          files
              .filter(file -> Pattern.compile(name).matcher(file.getFileName().toString()).find())
              .toList();
      assertThat(found).hasSize(1);
      return found.get(0);
    }
  }

  /** Java makes an archive read-only. */
  private static void replace(Path file, byte[] content) throws IOException {
    Files.delete(file);
    Files.write(file, content);
  }
}
