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
      description =
          "The snapshot with this id, even if it was only staged, was rolled back or has expired.")
  private @Nullable Long snapshotId;

  @Option(
      names = "--ref",
      paramLabel = "NAME",
      order = 2,
      description =
          "The branch or tag to read. Add --at or --sequence for its state in the past. Default:"
              + " main.")
  private @Nullable String ref;

  @Mixin private PointOptions points;

  Point point() {
    if (snapshotId == null) {
      return points.on(requireNonNullElse(ref, Ref.MAIN));
    } else if (ref != null || points.isGiven()) {
      throw new UsageException(
          "--snapshot names a point by itself. Leave out --ref, --at and --sequence.");
    }
    return new Point.Snapshot(snapshotId);
  }
}
