package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keys as OpenSSL writes them. */
final class Pem {
  private static final int MAX_FILE_BYTES = 64 << 10;

  private Pem() {}

  static String write(String label, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), label);
  }

  /**
   * Throws {@link IllegalArgumentException} if the text has no such block. Nothing of the text is
   * quoted.
   */
  static byte[] read(String label, String text) {
    Matcher block =
        Pattern.compile(
                "-----BEGIN " + label + "-----([A-Za-z0-9+/=\\s]++)-----END " + label + "-----")
            .matcher(text);
    if (!block.find()) {
      throw new IllegalArgumentException("it has no block that starts with BEGIN " + label);
    }
    return Base64.getMimeDecoder().decode(block.group(1));
  }

  /** Reads a file with a parser that throws {@link IllegalArgumentException}. */
  static <T> T load(Path file, String what, Function<String, T> parser) {
    try (InputStream in = Files.newInputStream(file)) {
      return parser.apply(new String(in.readNBytes(MAX_FILE_BYTES), UTF_8));
    } catch (IOException | IllegalArgumentException e) {
      String why =
          e instanceof NoSuchFileException
              ? "there is no such file"
              : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new UsageException(
          "Cannot read the "
              + what
              + " "
              + file
              + ": "
              + why
              + ". `snapfeed keygen` makes a pair of Ed25519 keys.",
          e);
    }
  }
}
