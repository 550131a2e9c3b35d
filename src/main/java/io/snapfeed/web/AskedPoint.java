package io.snapfeed.web;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Ref;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TimeSource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A point that a request names, with parameters whose names start with this prefix. */
record AskedPoint(String prefix, Point point) {
  /** In place of a sequence, for a point that is in the log of an earlier name. */
  private static final long UNPINNED = 0;

  /** A point that works, and the parameters that name it in place of the one that was refused. */
  private record Nearest(Map<String, String> parameters, long changedAtMs) {}

  /** The names of the parameters. */
  static Stream<String> names(String prefix) {
    return Stream.of("ref", "snapshot", "sequence", "time").map(name -> prefix + name);
  }

  /** {@code pinned} is the first page's sequence, so that later pages show the same state. */
  static AskedPoint of(Parameters parameters, String prefix, Optional<Long> pinned) {
    Optional<String> namedRef = parameters.text(prefix + "ref");
    String ref = namedRef.orElse(Ref.MAIN);
    Optional<Point> snapshot =
        parameters
            .parsed(prefix + "snapshot", "a snapshot id", id -> Long.parseLong(id.strip()))
            .map(Point.Snapshot::new);
    List<Point> points =
        Stream.of(
                snapshot,
                parameters
                    .number(prefix + "sequence", 1, Long.MAX_VALUE)
                    .<Point>map(sequence -> new Point.Sequence(ref, sequence)),
                parameters
                    .time(prefix + "time")
                    .<Point>map(
                        time -> new Point.Time(ref, Instant.ofEpochMilli(time), TimeSource.WRITER)))
            .flatMap(Optional::stream)
            .toList();
    if (points.size() > 1 || (snapshot.isPresent() && namedRef.isPresent())) {
      throw HttpFailure.badRequest(
          "Name one point: %1$ssnapshot alone, or %1$sref with at most one of %1$ssequence and %1$stime."
              .formatted(prefix));
    } else if (snapshot.isEmpty() && pinned.isPresent() && pinned.get() != UNPINNED) {
      return new AskedPoint(prefix, new Point.Sequence(ref, pinned.get()));
    }
    return new AskedPoint(prefix, points.isEmpty() ? new Point.Latest(ref) : points.get(0));
  }

  /** An earlier name's log has ended, so a point there stays where it is without a pin. */
  static long pin(String table, ResolvedPoint position) {
    return position.table().equals(table) ? position.sequence() : UNPINNED;
  }

  /** Runs a replay. If that refuses this point, the failure names the nearest that work. */
  <T> T offeringNearest(String table, Supplier<T> replay) {
    try {
      return replay.get();
    } catch (NoAnswerException e) {
      if (!point.equals(e.point())) {
        throw e;
      }
      throw new HttpFailure(
          409,
          requireNonNull(e.getMessage()),
          Map.of("nearest", e.nearest().stream().flatMap(near -> named(table, near)).toList()));
    }
  }

  private Stream<Nearest> named(String table, NoAnswerException.Alternative near) {
    Stream<Map<String, String>> parameters =
        near.table().equals(table)
            ? Stream.of(
                Map.of(prefix + "ref", near.ref(), prefix + "sequence", "" + near.sequence()))
            : Stream.ofNullable(near.snapshotId()).map(id -> Map.of(prefix + "snapshot", "" + id));
    return parameters.map(values -> new Nearest(values, near.changedAtMs()));
  }
}
