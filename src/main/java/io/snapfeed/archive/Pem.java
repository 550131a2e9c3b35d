package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keys as OpenSSL writes them. */
final class Pem {
  private static final int MAX_FILE_BYTES = 64 << 10;

  /** Makes a key of a block's bytes. */
  interface KeyParser<T> {
    T parse(KeyFactory factory, byte[] der) throws GeneralSecurityException;
  }

  private Pem() {}

  static String write(String label, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), label);
  }

  /** Throws {@link IllegalArgumentException}, without quoting the text, if it has no such block. */
  private static byte[] read(String label, String text) {
    Matcher block =
        Pattern.compile(
                "-----BEGIN " + label + "-----([A-Za-z0-9+/=\\s]++)-----END " + label + "-----")
            .matcher(text);
    if (!block.find()) {
      throw new IllegalArgumentException("it has no block that starts with BEGIN " + label);
    }
    return Base64.getMimeDecoder().decode(block.group(1));
  }

  /** Reads the key in a file's block with this label. */
  static <T> T load(Path file, String label, KeyParser<T> parser) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] der = read(label, new String(in.readNBytes(MAX_FILE_BYTES), UTF_8));
      return parser.parse(KeyFactory.getInstance(VerifyingKey.ALGORITHM), der);
    } catch (GeneralSecurityException e) {
      throw refusal(file, label, "it is not an Ed25519 key", e);
    } catch (NoSuchFileException e) {
      throw refusal(file, label, "there is no such file", e);
    } catch (AccessDeniedException e) {
      throw refusal(file, label, "permission denied", e);
    } catch (IOException | IllegalArgumentException e) {
      throw refusal(file, label, e.getMessage(), e);
    }
  }

  private static UsageException refusal(
      Path file, String label, @Nullable String why, Exception cause) {
    return new UsageException(
        "Cannot read the %s %s: %s. `snapfeed keygen` makes a pair of Ed25519 keys."
            .formatted(label.toLowerCase(Locale.ROOT), file, why),
        cause);
  }
}
