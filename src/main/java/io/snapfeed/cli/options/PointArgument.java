package io.snapfeed.cli.options;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Ref;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a point that is written as one word, as {@code diff} takes them. */
public final class PointArgument {
  public static final String FORMS =
      "a snapshot id, seq:N, a time, a branch or tag, or REF@TIME. If the text could mean several"
          + " of these, write snapshot:ID or ref:NAME";

  private static final Pattern SEQUENCE = Pattern.compile("(?:(.+)@)?seq(?:uence)?:(.*)");

  private PointArgument() {}

  public static Point parse(String text, TimeOptions times, TimeSource clock) {
    Matcher sequence = SEQUENCE.matcher(text);
    if (text.startsWith("ref:")) {
      return new Point.Latest(text.substring("ref:".length()));
    } else if (text.startsWith("snapshot:")) {
      return new Point.Snapshot(number(text.substring("snapshot:".length()), text));
    } else if (sequence.matches()) {
      return sequence(
          requireNonNullElse(sequence.group(1), Ref.MAIN), number(sequence.group(2), text));
    }
    int at = text.lastIndexOf('@');
    String time = text.substring(at + 1);
    try {
      return new Point.Time(at > 0 ? text.substring(0, at) : Ref.MAIN, times.parse(time), clock);
    } catch (IllegalArgumentException e) {
      if (text.matches("-?\\d+")) {
        return new Point.Snapshot(number(text, text));
      } else if (at >= 0 || time.matches("\\d{4}-\\d\\d-\\d\\d([ T].*)?|.* ago")) {
        throw new UsageException(
            "Cannot read the point %s: %s. For a ref of that name write ref:%s"
                .formatted(text, e.getMessage(), text),
            e);
      }
      return new Point.Latest(text);
    }
  }

  public static Point sequence(String ref, long sequence) {
    if (sequence < 1) {
      throw new UsageException(
          "Cannot use sequence " + sequence + ": a table's records are numbered from 1.");
    }
    return new Point.Sequence(ref, sequence);
  }

  private static long number(String digits, String point) {
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw new UsageException(
          "Cannot read the point " + point + ": expected a whole number of at most 64 bits.", e);
    }
  }
}
