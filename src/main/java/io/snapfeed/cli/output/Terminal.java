package io.snapfeed.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.settings.Secrets;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Standard output for results and standard error for everything else, both in UTF-8. */
public final class Terminal {
  private static final OutputStream OUT =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
  private static final PrintStream ERR =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
  private static volatile Secrets secrets = Secrets.NONE;

  private Terminal() {}

  /** Nobody reads standard output any more, as after {@code | head}. It is no failure. */
  public static final class ReaderGone extends RuntimeException {
    ReaderGone(IOException cause) {
      super(cause);
    }
  }

  /** Writes one line of results as plain text. Call {@link #flush} after the last for now. */
  public static void line(String text) {
    line(printable(text).getBytes(UTF_8));
  }

  /** Writes one line that its own format has escaped, such as JSON. */
  public static void line(byte[] bytes) {
    try {
      synchronized (OUT) {
        OUT.write(bytes);
        OUT.write('\n');
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public static void flush() {
    try {
      OUT.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Writes a message of one or more lines to standard error, without secrets. */
  public static void note(String text) {
    ERR.println(
        text.isEmpty()
            ? ""
            : scrub(text).lines().map(Terminal::printable).collect(Collectors.joining("\n")));
  }

  /** Spells out the characters that would move the cursor, change colours or reorder the text. */
  public static String printable(String text) {
    StringBuilder printable = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c)
          || (c >= 0x2028 && c <= 0x202E)
          || (c >= 0x2066 && c <= 0x2069)) {
        printable.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        printable.append(c);
      }
    }
    return printable.toString();
  }

  public static String scrub(String text) {
    return secrets.scrub(text);
  }

  public static void hide(Secrets known) {
    secrets = known;
  }

  private static RuntimeException failure(IOException e) {
    return String.valueOf(e.getMessage()).contains("pipe")
        ? new ReaderGone(e)
        : new ActionRequiredException("Cannot write to standard output: " + e.getMessage(), e);
  }
}
