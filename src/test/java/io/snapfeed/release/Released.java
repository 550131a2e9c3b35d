package io.snapfeed.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The lists of what the release offers, with one fact on each line. */
final class Released {
  private static final Path LISTS = Path.of("src/test/resources/frozen/format-1/surface");
  private static final Path TODAY = Path.of("target/surface");

  private Released() {}

  static List<String> list(String name) throws IOException {
    return Files.readAllLines(LISTS.resolve(name + ".txt"));
  }

  /** Today may offer more, never less. Its list is left in {@code target} for the next release. */
  static void assertKept(String name, Collection<String> today) throws IOException {
    Set<String> facts = new TreeSet<>(today);
    Files.write(Files.createDirectories(TODAY).resolve(name + ".txt"), facts);
    assertThat(list(name)).as("released %s", name).isNotEmpty();
    assertThat(list(name).stream().filter(fact -> !facts.contains(fact)))
        .as("released %s that are gone", name)
        .isEmpty();
  }
}
