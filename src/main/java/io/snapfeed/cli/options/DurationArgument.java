package io.snapfeed.cli.options;

import io.snapfeed.error.UsageException;
import java.time.Duration;
import java.util.function.Function;

/** Reads a length of time from a flag. */
public final class DurationArgument {
  private DurationArgument() {}

  public static Duration parse(String flag, String text, Function<String, Duration> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new UsageException("Cannot read " + flag + " " + text + ": " + e.getMessage() + ".", e);
    }
  }
}
