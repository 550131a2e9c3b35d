package io.snapfeed.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The real command in a process of its own, with its output in files. Closing it kills it. */
public final class Snapfeed implements AutoCloseable {
  /** How long tests wait for anything. It is generous, since it only bounds a failure. */
  public static final Duration PATIENCE = Duration.ofMinutes(5);

  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private final Process process;
  private final Path out;
  private final Path err;

  private Snapfeed(Process process, Path out, Path err) {
    this.process = process;
    this.out = out;
    this.err = err;
  }

  /**
   * Starts the command in a working folder. An argument that is a collection is spread, and one
   * that starts with {@code -X} goes to the JVM. Servers take any free port unless the arguments
   * say otherwise.
   */
  public static Snapfeed start(Path folder, Object... arguments) {
    List<String> words =
        Stream.of(arguments)
            .flatMap(
                argument ->
                    argument instanceof Collection<?> many ? many.stream() : Stream.of(argument))
            .map(Object::toString)
            .toList();
    return launch(folder, ClassArchive.flags(System.getProperty("java.class.path")), words);
  }

  static Snapfeed launch(Path folder, List<String> jvmFlags, List<String> words) {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xmx768m"));
    words.stream().filter(word -> word.startsWith("-X")).forEach(command::add);
    command.addAll(jvmFlags);
    command.add("io.snapfeed.cli.Main");
    words.stream().filter(word -> !word.startsWith("-X")).forEach(command::add);
    try {
      Path out = Files.createTempFile(folder, "out-", ".txt");
      Path err = Files.createTempFile(folder, "err-", ".txt");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().putAll(Map.of("SNAPFEED_HTTP_PORT", "0", "SNAPFEED_BROKER_PORT", "0"));
      return new Snapfeed(builder.start(), out, err);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs the command to its end. */
  public static Snapfeed run(Path folder, Object... arguments) {
    try (Snapfeed command = start(folder, arguments)) {
      command.status();
      return command;
    }
  }

  /** Waits for the end and returns the exit status. */
  public int status() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(
            () -> assertThat(process.isAlive()).as("still running: %s", err()).isFalse());
    return process.exitValue();
  }

  /** Standard output, once the command has ended with status 0. */
  public String result() {
    assertThat(status()).as(err()).isZero();
    return out();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** Waits until either stream matches, and returns the match. */
  public MatchResult awaitOutput(String regex) {
    Pattern pattern = Pattern.compile(regex);
    await()
        .atMost(PATIENCE)
        .until(() -> !process.isAlive() || pattern.matcher(err() + out()).find());
    return pattern
        .matcher(err() + out())
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + regex + " in:\n" + err() + out()));
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Sends a signal by its name, such as {@code TERM} or {@code STOP}. */
  public void signal(String name) {
    signal(process, name);
  }

  public static void signal(Process process, String name) {
    try {
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue())
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
