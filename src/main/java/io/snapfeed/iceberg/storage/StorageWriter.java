package io.snapfeed.iceberg.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.OutputFile;

/** Writes and deletes files. Every failure names the file. Safe for use by many threads. */
public record StorageWriter(Storage storage) {
  /** Work on one file. */
  public interface Attempt<T> {
    T run() throws IOException;
  }

  /** Runs work that writes this file, and explains its failure. */
  public static <T> T writing(String location, Attempt<T> work) {
    try {
      return work.run();
    } catch (SnapfeedException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new ActionRequiredException(
          "Cannot write %s: %s. Check the rights to write there and the free space, and run the command again."
              .formatted(location, why(e)),
          e);
    }
  }

  /** A new file for Iceberg's writers, whose failures {@link #writing} explains. */
  public OutputFile outputFile(String location) {
    if (Locations.isLocal(location)) {
      // Iceberg's own way to make the folder fails if two threads try at once.
      var unused = writing(location, () -> inExistingFolder(location));
    }
    return storage.io(location).newOutputFile(location);
  }

  /**
   * Opens a file to write it from its start. A local one is not emptied first, so two processes
   * that write the same bytes do each other no harm.
   */
  public OutputStream open(String location) throws IOException {
    return Locations.isLocal(location)
        ? Files.newOutputStream(inExistingFolder(location), CREATE, WRITE, NOFOLLOW_LINKS)
        : outputFile(location).createOrOverwrite();
  }

  /** Writes a small file whole or not at all. Returns false if the name is taken. */
  public boolean create(String location, byte[] bytes) {
    return writing(
        location,
        () -> Locations.isLocal(location) ? createLocal(location, bytes) : put(location, bytes));
  }

  public void delete(String location) {
    var unused =
        writing(
            location,
            () -> {
              storage.io(location).deleteFile(location);
              return location;
            });
  }

  private boolean put(String location, byte[] bytes) throws IOException {
    try (OutputStream out = outputFile(location).create()) {
      out.write(bytes);
      return true;
    } catch (AlreadyExistsException e) {
      return false;
    }
  }

  private static boolean createLocal(String location, byte[] bytes) throws IOException {
    Path file = inExistingFolder(location);
    Path draft = file.resolveSibling(".draft-" + UUID.randomUUID());
    try {
      Files.move(Files.write(draft, bytes, CREATE_NEW, SYNC), file);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Path inExistingFolder(String location) throws IOException {
    Path file = Locations.localPath(location);
    Path folder = requireNonNull(file.getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return file;
  }

  /** The JDK gives these two no message but the path. */
  private static String why(Exception failure) {
    return failure instanceof AccessDeniedException
        ? "permission denied"
        : failure instanceof FileAlreadyExistsException
            ? failure.getMessage() + " is not a folder"
            : SnapfeedException.rootMessage(failure);
  }
}
