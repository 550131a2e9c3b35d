package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.PointArgument;
import io.snapfeed.cli.options.TimeOptions;
import io.snapfeed.error.UsageException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose a point in a table's history. */
final class PointOptions {
  static final String CLOCK =
      "Which clock a time refers to: writer (when the branch or tag moved) or feed (when the feed"
          + " saw the move). Default: writer.";

  @Option(
      names = "--at",
      paramLabel = "TIME",
      order = 10,
      description =
          "Use the table's state at this time: "
              + TimeOptions.FORMS
              + ". A date means the start of that day.")
  private @Nullable String time;

  @Option(
      names = "--sequence",
      paramLabel = "N",
      order = 11,
      description =
          "Use the table's state after the record with this sequence number, as `snapfeed log`"
              + " shows it.")
  private @Nullable Long sequence;

  @Option(names = "--clock", paramLabel = "CLOCK", order = 19, description = CLOCK)
  private TimeSource clock = TimeSource.WRITER;

  @Mixin private TimeOptions times;

  boolean isGiven() {
    return time != null || sequence != null;
  }

  Point on(String ref) {
    if (time != null && sequence != null) {
      throw new UsageException("Give --at or --sequence, not both.");
    } else if (sequence != null) {
      return PointArgument.sequence(ref, sequence);
    }
    return time == null
        ? new Point.Latest(ref)
        : new Point.Time(ref, times.instant("--at", time), clock);
  }
}
