package io.snapfeed.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A class-data-sharing archive of the libraries, which spares each {@link Snapfeed} process the
 * parsing and verifying of their classes. It is built on first use, in the folder that the system
 * property {@code class-archive} names, and lasts until the libraries or the JDK change.
 */
public final class ClassArchive {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Map<Boolean, List<String>> ENTRIES =
      Stream.of(CLASS_PATH.split(File.pathSeparator))
          .collect(partitioningBy(entry -> entry.endsWith(".jar")));
  private static final String JARS = String.join(File.pathSeparator, ENTRIES.get(true));

  /** An archive holds only jars, and they must begin the class path. */
  private static final String JARS_FIRST =
      JARS + File.pathSeparator + String.join(File.pathSeparator, ENTRIES.get(false));

  private ClassArchive() {}

  /** The JVM's flags for this class path, with the archive if it is the tests' own. */
  public static List<String> flags(String classPath) {
    String folder = System.getProperty("class-archive");
    if (folder == null || !classPath.equals(CLASS_PATH)) {
      return List.of("-cp", classPath);
    }
    return List.of("-XX:SharedArchiveFile=" + archive(Path.of(folder)), "-cp", JARS_FIRST);
  }

  private static synchronized Path archive(Path folder) {
    Path archive = folder.resolve("%08x.jsa".formatted(Objects.hash(JARS, Runtime.version() + "")));
    // The lock makes the other test JVMs wait for the one that builds.
    try (FileChannel lock =
        FileChannel.open(Files.createDirectories(folder).resolve("lock"), CREATE, WRITE)) {
      lock.lock();
      if (!Files.exists(archive)) {
        Path work = Files.createTempDirectory(folder, "building-");
        Files.move(dump(work, classesOfTheDemo(work)), archive);
        Scratch.delete(work);
      }
      return archive;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The demo uses the broker, the feed, the views and the web server. */
  private static Path classesOfTheDemo(Path work) {
    Path classes = work.resolve("classes.txt");
    List<String> flags = List.of("-XX:DumpLoadedClassList=" + classes, "-cp", JARS_FIRST);
    try (Snapfeed demo = Snapfeed.launch(work, flags, List.of("demo", "--pace", "100ms"))) {
      demo.awaitOutput("main compaction");
      demo.signal("TERM");
      demo.status();
    }
    return classes;
  }

  private static Path dump(Path work, Path classes) throws IOException {
    Path archive = work.resolve("classes.jsa");
    Path log = work.resolve("dump.txt");
    Process dump =
        new ProcessBuilder(
                Snapfeed.JAVA,
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + classes,
                "-XX:SharedArchiveFile=" + archive,
                "-cp",
                JARS)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(dump.onExit().join().exitValue()).as("the dump, see %s", log).isZero();
    return archive;
  }
}
