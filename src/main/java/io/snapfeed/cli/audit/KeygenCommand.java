package io.snapfeed.cli.audit;

import io.snapfeed.archive.SigningKey;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "keygen",
    header = "Make a pair of keys for signing checkpoints.",
    description = {
      "",
      "Writes an Ed25519 private key to NAME.key, readable by you alone, and its public key to"
          + " NAME.pub. Both are PEM files that OpenSSL reads.",
      ""
    },
    footer = {"", "Example:", "  snapfeed keygen audit"})
public final class KeygenCommand implements Runnable {
  @Parameters(paramLabel = "NAME", description = "The files' path without the ending.")
  private String name = "";

  @Override
  public void run() {
    Path secret = Path.of(name + ".key");
    Path open = Path.of(name + ".pub");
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
    Terminal.line("Private key, for checkpoint.key: " + secret);
    Terminal.line("Public key, for verify --public-key: " + open);
    Terminal.flush();
  }
}
