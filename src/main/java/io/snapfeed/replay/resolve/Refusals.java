package io.snapfeed.replay.resolve;

import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.resolve.Timeline.Certainty;
import io.snapfeed.replay.resolve.Timeline.Moment;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import io.snapfeed.replay.source.LostRecords;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The reasons why a point has no answer, each with the nearest points that have one. */
public final class Refusals {
  private static final int MAX_REFS_NAMED = 10;

  private final TableOutline outline;
  private final String table;
  private final Point point;
  private final Timeline timeline;
  private final List<Moment> moments;
  private final TimeSource clock;

  Refusals(TableOutline outline, Point point, Timeline timeline) {
    this.outline = outline;
    this.table = outline.reader().table();
    this.point = point;
    this.timeline = timeline;
    this.moments = timeline.moments();
    this.clock = point instanceof Point.Time time ? time.clock() : TimeSource.WRITER;
  }

  public static NoAnswerException emptyLog(LogReader reader) {
    return new NoAnswerException(
        "The log holds no events of " + reader.table() + ". " + advice(reader.namesNear()),
        /* point= */ null,
        List.of(),
        /* conclusive= */ true);
  }

  /** What to try for a name that the log does not know. */
  public static String advice(List<String> namesNear) {
    return namesNear.isEmpty()
        ? "Give the table's full name, as `snapfeed status` lists it, and check --kafka, --archive"
            + " and topic.prefix."
        : "Did you mean " + String.join(" or ", namesNear) + "?";
  }

  /** The holes in what was read. */
  List<LostRecords> holes() {
    return moments.stream()
        .map(Moment::event)
        .filter(LoggedEvent::isLost)
        .map(LoggedEvent::asLost)
        .toList();
  }

  NoAnswerException lost(Moment hole) {
    boolean recovered = timeline.firstThatWorksFrom(hole.index()).isPresent();
    boolean worksBefore = timeline.lastThatWorksBefore(hole.index()).isPresent();
    return refusal(
        hole.event().asLost()
            + ", as when retention removes records before they are archived, so no answer would be"
            + " certain."
            + (recovered || worksBefore ? nearest(hole.index()) : "")
            + " Pass --archive if an archive holds them."
            + (recovered
                ? ""
                : " To replay the present state again, first ask for a baseline with `snapfeed"
                    + " baseline`."),
        around(hole.index()),
        worksBefore && (recovered || outline.reachesEnd()));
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
        return provisional(why + nearest(moment.index()) + olderHistory(), moment);
      }
    }
    return provisional(
        "the log does not hold that snapshot. `snapfeed log` lists those that it does."
            + olderHistory());
  }

  NoAnswerException beforeStart(Moment first) {
    if (first.event().isLost()) {
      return lost(first);
    }
    String nearest = timeline.works(first) ? "" : nearest(first.index());
    return provisional(
        "the log starts later, at %s.%s%s"
            .formatted(first.describe(clock), nearest, olderHistory()),
        first);
  }

  NoAnswerException beforeFirstSight(Moment first) {
    return provisional(
        String.format(
            "the log's oldest event, at sequence %d, was written later, at %s, and the table may"
                + " have been dropped or had another name until then. Ask for a later time, a"
                + " sequence or a snapshot.%s",
            first.event().lastSequence(),
            Instant.ofEpochMilli(first.time(TimeSource.FEED)),
            olderHistory()),
        first);
  }

  NoAnswerException afterEnd() {
    Moment last = moments.get(moments.size() - 1);
    return last.event().isLost()
        ? lost(last)
        : provisional("the log ends at " + last.describe(clock) + ".", last);
  }

  NoAnswerException beforeBaseline(Moment moment) {
    for (int i = moment.index(); i >= 0 && !moments.get(i).grounded(); i--) {
      if (moments.get(i).event().isLost()) {
        return lost(moments.get(i));
      }
    }
    return provisional(
        "the log holds no baseline from that time or earlier."
            + nearest(moment.index())
            + olderHistory(),
        moment);
  }

  NoAnswerException noBase(long snapshotId, Moment moment) {
    return provisional(
        String.format(
            "the log has no complete list of the files of snapshot %s. That snapshot, or the one"
                + " that it builds on, is older than the first baseline or was lost in a gap.%s%s",
            snapshotId, nearest(moment.index()), olderHistory()),
        moment);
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
        around(start),
        conclusive);
  }

  NoAnswerException dropped(Moment moment) {
    return refusal(
        (moment.former()
                ? "the table was between two names, during a rename that the feed noticed at "
                : "the table was dropped, which the feed noticed at ")
            + moment.describe(clock)
            + "."
            + nearest(moment.index())
            + String.join("", goneNames()),
        around(moment.index()),
        timeline.lastThatWorksBefore(moment.index()).isPresent());
  }

  NoAnswerException unwatched(Moment moment) {
    return provisional(
        "the feed stopped watching the table at %s.%s"
            .formatted(moment.describe(clock), nearest(moment.index())),
        moment);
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
            + (moments.stream().anyMatch(timeline::works) ? nearest(moment.index()) : ""),
        moment);
  }

  /** The last moment that works before an index, and the first from there on. */
  private List<Moment> around(int index) {
    return Stream.concat(
            timeline.lastThatWorksBefore(index).stream(),
            timeline.firstThatWorksFrom(index).stream())
        .toList();
  }

  private String nearest(int index) {
    List<String> points = around(index).stream().map(moment -> moment.describe(clock)).toList();
    return switch (points.size()) {
      case 0 ->
          timeline.ref().equals(Ref.MAIN)
              ? " No point of the log works yet. `snapfeed baseline` asks the feed to list the"
                  + " table's files."
              : " No point of "
                  + timeline.ref()
                  + " works. Only the branches in the setting follow get baselines, and older"
                  + " snapshots need start=earliest at the first run.";
      case 1 -> " The nearest point that works is " + points.get(0) + ".";
      default -> " The nearest points that work are " + String.join(" and ", points) + ".";
    };
  }

  /** What the log lacks, any of which may be why it cannot answer. */
  private String olderHistory() {
    StringBuilder text = new StringBuilder(String.join("", goneNames()));
    holes().forEach(lost -> text.append(' ').append(lost.sentence()));
    moments.stream()
        .filter(moment -> !moment.former())
        .findFirst()
        .flatMap(moment -> lateStart(moment.event()))
        .ifPresent(note -> text.append(' ').append(note));
    return text.toString();
  }

  /** Says which records are gone, if this event is the first that the log holds. */
  public static Optional<String> lateStart(LoggedEvent first) {
    return first.firstSequence() == 1
        ? Optional.empty()
        : Optional.of(
            "The records before %d are gone. Pass --archive for older history."
                .formatted(first.firstSequence()));
  }

  private List<String> goneNames() {
    return outline.goneNotes().stream().map(note -> " " + note).toList();
  }

  /** A refusal that more of the log may overturn. */
  private NoAnswerException provisional(String why) {
    return refusal(why, List.of(), /* conclusive= */ false);
  }

  /** The same, with the points around a moment. */
  private NoAnswerException provisional(String why, Moment near) {
    return refusal(why, around(near.index()), /* conclusive= */ false);
  }

  private NoAnswerException refusal(String why, List<Moment> nearest, boolean conclusive) {
    return new NoAnswerException(
        "Cannot replay " + table + " at " + point + ": " + why,
        point,
        nearest.stream().map(this::alternative).toList(),
        conclusive);
  }

  private NoAnswerException.Alternative alternative(Moment moment) {
    return new NoAnswerException.Alternative(
        moment.event().table(),
        timeline.ref(),
        moment.event().lastSequence(),
        moment.head() == null ? null : moment.head().id(),
        moment.time(TimeSource.WRITER));
  }
}
