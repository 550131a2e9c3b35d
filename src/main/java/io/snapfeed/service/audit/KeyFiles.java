package io.snapfeed.service.audit;

import io.snapfeed.archive.SigningKey;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** The files of a new pair of keys for checkpoints. */
public final class KeyFiles {
  private KeyFiles() {}

  /** Never replaces a file. The private key is readable by its owner alone. */
  public static void create(Path secret, Path open) {
    for (Path file : List.of(secret, open)) {
      if (Files.exists(file)) {
        throw new UsageException(
            file + " exists, and checkpoints may depend on it. Choose another name.");
      }
    }
    SigningKey.Pair pair = SigningKey.generate();
    try {
      if (secret.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createFile(
            secret,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      Files.writeString(secret, pair.signing().toPem());
      Files.writeString(open, pair.verifying().toPem(), StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw new ActionRequiredException(
          "Cannot write "
              + e.getMessage()
              + ". Check that its folder exists and that you may write there.",
          e);
    }
  }
}
