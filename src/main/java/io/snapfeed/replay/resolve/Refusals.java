package io.snapfeed.replay.resolve;

import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.resolve.Timeline.Certainty;
import io.snapfeed.replay.resolve.Timeline.Moment;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The reasons why a point has no answer, each with the nearest points that have one. */
public final class Refusals {
  private static final int MAX_REFS_NAMED = 10;

  private final String table;
  private final Point point;
  private final Timeline timeline;
  private final List<Moment> moments;
  private final TimeSource clock;

  Refusals(String table, Point point, Timeline timeline) {
    this.table = table;
    this.point = point;
    this.timeline = timeline;
    this.moments = timeline.moments();
    this.clock = point instanceof Point.Time time ? time.clock() : TimeSource.WRITER;
  }

  public static NoAnswerException emptyLog(String table) {
    return new NoAnswerException(
        "The log holds no events of "
            + table
            + ". Give the table's full name, as `snapfeed status` lists it, and check --kafka,"
            + " --archive and topic.prefix.",
        /* conclusive= */ false);
  }

  NoAnswerException unknownSnapshot(long id) {
    for (Moment moment : moments) {
      if (moment.event().details().snapshotIds().contains(id)) {
        String why =
            moment.event().is(EventType.HISTORY_GAP)
                ? "its files were gone before the feed could read them, as the gap at "
                    + moment.describe(clock)
                    + " says."
                : "it was committed before the log starts, so the log does not hold its files.";
        return provisional(why + nearest(moment.index()) + olderHistory());
      }
    }
    return provisional(
        "the log does not hold that snapshot. `snapfeed log` lists those that it does."
            + olderHistory());
  }

  NoAnswerException beforeStart() {
    String nearest = timeline.works(moments.get(0)) ? "" : nearest(0);
    return provisional(
        "the log starts later, at %s.%s%s"
            .formatted(moments.get(0).describe(clock), nearest, olderHistory()));
  }

  NoAnswerException afterEnd() {
    return provisional("the log ends at " + moments.get(moments.size() - 1).describe(clock) + ".");
  }

  NoAnswerException beforeBaseline(Moment moment) {
    return provisional(
        "the log holds no baseline from that early." + nearest(moment.index()) + olderHistory());
  }

  NoAnswerException noBase(long snapshotId, Moment moment) {
    return provisional(
        String.format(
            "the log holds no inventory from which snapshot %s can be reached, since it or its base"
                + " is older than the first baseline or was lost in a gap.%s%s",
            snapshotId, nearest(moment.index()), olderHistory()));
  }

  NoAnswerException insideGap(Moment moment) {
    int start = moment.index();
    while (start > 0 && moments.get(start - 1).certainty() == Certainty.IN_GAP) {
      start--;
    }
    List<Moment> inside =
        moments.stream()
            .skip(start)
            .takeWhile(other -> other.certainty() == Certainty.IN_GAP)
            .toList();
    String description =
        inside.stream()
            .flatMap(other -> Stream.ofNullable(other.event().details().gap()))
            .map(gap -> " " + gap.description().replaceFirst("\\.?$", "."))
            .findFirst()
            .orElse("");
    boolean survivors =
        inside.stream()
            .anyMatch(
                other ->
                    other.event().is(EventType.SNAPSHOT_COMMITTED)
                        && other.subject() != null
                        && other.subject().isReplayable());
    boolean conclusive =
        timeline.lastThatWorksBefore(start).isPresent()
            && timeline.firstThatWorksFrom(start).isPresent();
    return refusal(
        "it is inside a gap in the table's history, so no answer would be certain."
            + description
            + nearest(start)
            + (survivors
                ? " Snapshots that survived the gap can be replayed by id; `snapfeed log` lists"
                    + " them."
                : ""),
        conclusive);
  }

  NoAnswerException dropped(Moment moment) {
    return refusal(
        "the table was dropped at " + moment.describe(clock) + "." + nearest(moment.index()),
        timeline.lastThatWorksBefore(moment.index()).isPresent());
  }

  NoAnswerException unwatched(Moment moment) {
    return provisional(
        "the feed stopped watching the table at %s.%s"
            .formatted(moment.describe(clock), nearest(moment.index())));
  }

  NoAnswerException noSuchRef(String ref, Moment moment, List<RefState> refs) {
    String names =
        refs.stream().limit(MAX_REFS_NAMED).map(RefState::name).collect(Collectors.joining(", "));
    return provisional(
        "the table had no branch or tag named "
            + ref
            + " at "
            + moment.describe(clock)
            + "."
            + (refs.isEmpty()
                ? ""
                : " It had " + names + (refs.size() > MAX_REFS_NAMED ? " and others." : "."))
            + (moments.stream().anyMatch(timeline::works) ? nearest(moment.index()) : ""));
  }

  private String nearest(int index) {
    List<String> points =
        Stream.concat(
                timeline.lastThatWorksBefore(index).stream(),
                timeline.firstThatWorksFrom(index).stream())
            .map(moment -> moment.describe(clock))
            .toList();
    return switch (points.size()) {
      case 0 ->
          timeline.ref().equals(Ref.MAIN)
              ? " No point of the log works yet; `snapfeed baseline` asks the feed for an"
                  + " inventory."
              : " No point of "
                  + timeline.ref()
                  + " works. Only the branches in the setting follow get baselines, and older"
                  + " snapshots need start=earliest at the first run.";
      case 1 -> " The nearest point that works is " + points.get(0) + ".";
      default -> " The nearest points that work are " + String.join(" and ", points) + ".";
    };
  }

  private String olderHistory() {
    return moments.get(0).event().firstSequence() > 1 ? " Pass --archive for older history." : "";
  }

  /** A refusal that more of the log may overturn. */
  private NoAnswerException provisional(String why) {
    return refusal(why, /* conclusive= */ false);
  }

  private NoAnswerException refusal(String why, boolean conclusive) {
    return new NoAnswerException(
        "Cannot replay " + table + " at " + point + ": " + why, conclusive);
  }
}
