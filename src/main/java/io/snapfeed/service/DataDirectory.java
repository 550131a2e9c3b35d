package io.snapfeed.service;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** The folder that one process owns while it runs. */
public final class DataDirectory implements AutoCloseable {
  private final Path root;
  private final FileChannel lock;

  private DataDirectory(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /** Creates and locks the folder. The operating system frees the lock when the process dies. */
  public static DataDirectory open(Path root) {
    try {
      Files.createDirectories(root);
      FileChannel lock =
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw new ActionRequiredException(
            "Another snapfeed process uses the data directory "
                + root
                + ". Stop it, or pass another --data-dir.");
      }
      return new DataDirectory(root, lock);
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  public Path brokerLog() {
    return root.resolve("kafka");
  }

  /** A folder inside this one, created if need be. */
  Path folder(String name) {
    try {
      return Files.createDirectories(root.resolve(name));
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /**
   * A name that survives restarts, so that a killed instance gets its shards back without waiting
   * for a timeout.
   */
  String instanceName() {
    Path file = root.resolve("instance");
    try {
      String name =
          Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1).strip() : "";
      if (!name.matches("[A-Za-z0-9._-]{1,200}")) {
        String host =
            requireNonNullElse(System.getenv("HOSTNAME"), "snapfeed")
                .replaceAll("[^A-Za-z0-9._-]", "-");
        name = host + "-" + UUID.randomUUID().toString().substring(0, 8);
        Files.writeString(file, name + "\n");
      }
      return name;
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static ActionRequiredException unusable(Path root, IOException e) {
    return new ActionRequiredException(
        "Cannot write to the data directory %s (%s). Pass a writable folder with --data-dir."
            .formatted(root, e),
        e);
  }
}
