package io.snapfeed.cli.audit;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Ref;
import io.snapfeed.replay.Point;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose a snapshot, or a point of any ref. */
final class AnyPointOptions {
  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      order = 1,
      description = "A snapshot, even one that was staged, rolled back or expired.")
  private @Nullable Long snapshotId;

  @Option(
      names = "--ref",
      paramLabel = "NAME",
      order = 2,
      description = "A branch or tag, now or with --at or --sequence. Default: main.")
  private @Nullable String ref;

  @Mixin private PointOptions points;

  Point point() {
    if (snapshotId == null) {
      return points.on(requireNonNullElse(ref, Ref.MAIN));
    } else if (ref != null || points.isGiven()) {
      throw new UsageException(
          "--snapshot names a point by itself: leave out --ref, --at and --sequence.");
    }
    return new Point.Snapshot(snapshotId);
  }
}
