package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.service.audit.KeyFiles;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "keygen",
    header = "Make a pair of keys for signing checkpoints.",
    description =
        "Writes an Ed25519 private key to NAME.key and its public key to NAME.pub. Only you can"
            + " read the private key. Both are PEM files that OpenSSL can read.",
    footer = "snapfeed keygen audit")
public final class KeygenCommand implements Runnable {
  @Parameters(paramLabel = "NAME", description = "The path of the two files, without .key or .pub.")
  private String name = "";

  @Override
  public void run() {
    Path secret = Path.of(name + ".key");
    Path open = Path.of(name + ".pub");
    KeyFiles.create(secret, open);
    Terminal.line("Private key, for checkpoint.key: " + secret);
    Terminal.line("Public key, for verify --public-key: " + open);
    Terminal.flush();
  }
}
