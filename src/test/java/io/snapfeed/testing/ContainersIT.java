package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainersIT {
  @Test
  void containersAreUsedWhereDockerIsAtHandUnlessTurnedOff(@TempDir Path folder)
      throws IOException {
    Path absent = folder.resolve("absent.sock");
    Path present = Files.createFile(folder.resolve("docker.sock"));

    assertThat(Containers.areUsed(Map.of(), absent)).isFalse();
    assertThat(Containers.areUsed(Map.of("DOCKER_HOST", ""), absent)).isFalse();
    assertThat(Containers.areUsed(Map.of(), present)).isTrue();
    assertThat(Containers.areUsed(Map.of("DOCKER_HOST", "unix://" + present), absent)).isTrue();
    assertThat(Containers.areUsed(Map.of("SNAPFEED_TEST_DOCKER", "false"), present)).isFalse();
  }
}
