package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The archive that {@code mvn package} makes for users. */
public final class Distribution {
  private Distribution() {}

  /** Unpacks a checkout's into a new folder, and returns that. */
  public static Path unpack(Path checkout, Path home) throws IOException, InterruptedException {
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(checkout.resolve("target"), "snapfeed-*.tar.gz")) {
      List<Path> archives = new ArrayList<>();
      found.forEach(archives::add);
      assertThat(archives).as("what `mvn package` has made in %s", checkout).hasSize(1);
      Process tar =
          new ProcessBuilder(
                  "tar",
                  "-xzf",
                  archives.get(0).toString(),
                  "--strip-components=1",
                  "-C",
                  Files.createDirectory(home).toString())
              .start();
      assertThat(tar.waitFor()).isZero();
      return home;
    }
  }
}
