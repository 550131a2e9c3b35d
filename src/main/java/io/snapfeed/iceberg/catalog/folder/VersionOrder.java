package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.iceberg.catalog.folder.MetadataFile.Series;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;

/**
 * Tells which of two metadata files is newer. A file whose metadata log names another is newer than
 * it, whatever their numbers. Numbers, times and the hint decide only what the logs leave open.
 */
final class VersionOrder {
  /** How often one lookup reads a further file on each side, to join logs that are too short. */
  private static final int MAX_TRACE_STEPS = 32;

  private final List<MetadataFile> files;
  private final Predicate<MetadataFile> isHinted;
  private final VersionReader reader;
  private final Map<String, MetadataFile> byName = new HashMap<>();
  private int traceSteps;

  VersionOrder(List<MetadataFile> files, Predicate<MetadataFile> isHinted, VersionReader reader) {
    this.files = files;
    this.isHinted = isHinted;
    this.reader = reader;
    files.forEach(file -> byName.put(file.name(), file));
  }

  /** Above 0 if the first is newer, below 0 if the second is, and 0 if nothing can tell. */
  int compare(VersionLineage one, VersionLineage other) {
    int byLog = Boolean.compare(one.names(other), other.names(one));
    int byNumber = MetadataFile.BY_NUMBER.compare(one.file, other.file);
    int byTime = Long.compare(one.updatedMs, other.updatedMs);
    boolean oneSeries = one.file.series() == other.file.series();
    if (byLog != 0) {
      return byLog;
    } else if (one.file.tiesWith(other.file) && byHint(one, other) != 0) {
      return byHint(one, other);
    } else if (!oneSeries && (isUnnumbered(one) || isUnnumbered(other))) {
      // A name without a number is more often a stray copy than a commit.
      int byDescent = one.isSameTable(other) ? byTracing(one, other) : 0;
      return byDescent != 0 ? byDescent : byNumber;
    } else if (!one.isSameTable(other)) {
      return ofTwoTables(one, other, byNumber != 0 ? byNumber : byHint(one, other));
    } else if (oneSeries && byNumber != 0 && byTime != -byNumber) {
      return byNumber;
    }
    return byTracing(one, other);
  }

  /** Why {@link #compare} cannot tell, as a clause of which the two files are the subject. */
  static String doubt(VersionLineage one, VersionLineage other) {
    if (!one.isSameTable(other)) {
      return "belong to different tables, as after a drop without a purge";
    } else if (one.file.tiesWith(other.file)) {
      return "have the same version number, as after a failed commit";
    }
    return one.stepsSinceForkWith(other).isPresent()
        ? "both continue from the same version, as when two catalogs write to one table"
        : "are not linked by their metadata logs, and their times and snapshots do not show which"
            + " is newer";
  }

  /**
   * A table that was dropped without a purge leaves its files. The higher number counts only if it
   * is also the later file, and the hint names it or the two tables share no number.
   */
  private int ofTwoTables(VersionLineage one, VersionLineage other, int byNumber) {
    VersionLineage higher = byNumber > 0 ? one : other;
    boolean isLater = higher.updatedMs == Math.max(one.updatedMs, other.updatedMs);
    List<BigInteger> numbers =
        files.stream().map(MetadataFile::number).filter(number -> number.signum() >= 0).toList();
    boolean sharesNone = numbers.stream().distinct().count() == numbers.size();
    return isLater && (sharesNone || isHinted.test(higher.file)) ? byNumber : 0;
  }

  private int byTracing(VersionLineage one, VersionLineage other) {
    boolean oneSeries = one.file.series() == other.file.series();
    do {
      int byLog = Boolean.compare(one.descendsFrom(other), other.descendsFrom(one));
      OptionalInt steps = one.stepsSinceForkWith(other);
      if (byLog != 0) {
        return byLog;
      } else if (!oneSeries && one.isCopyOf(other)) {
        int byNumber = MetadataFile.BY_NUMBER.compare(one.file, other.file);
        return byNumber != 0 ? byNumber : one.file.name().compareTo(other.file.name());
      } else if (steps.isPresent()) {
        // Nobody builds on a failed commit. But two series are two writers, and both succeeded.
        return oneSeries
            ? Integer.compare(steps.getAsInt(), other.stepsSinceForkWith(one).orElseThrow())
            : 0;
      }
    } while (traceBack(one, other));
    return unlinked(one, other);
  }

  private boolean traceBack(VersionLineage one, VersionLineage other) {
    if (traceSteps++ >= MAX_TRACE_STEPS) {
      return false;
    }
    boolean traced = one.traceBack(byName, reader);
    return other.traceBack(byName, reader) || traced;
  }

  /** The logs are too short, or the files that would join them are deleted. */
  private int unlinked(VersionLineage one, VersionLineage other) {
    int byTime = Long.compare(one.updatedMs, other.updatedMs);
    int bySequence = Long.compare(one.sequenceNumber, other.sequenceNumber);
    if (one.file.series() != other.file.series()) {
      return byTime + bySequence;
    } else if (one.file.tiesWith(other.file)) {
      boolean keepLogs = !one.ancestorNames().isEmpty() && !other.ancestorNames().isEmpty();
      return keepLogs && byTime == bySequence ? byTime : 0;
    }
    // The lower number has the later time: either the count restarted, or a clock was set back.
    return isOneCount(one.file, other.file)
        ? MetadataFile.BY_NUMBER.compare(one.file, other.file)
        : bySequence;
  }

  /** Whether each number from the one file to the other is there exactly once. */
  private boolean isOneCount(MetadataFile one, MetadataFile other) {
    MetadataFile low = one.outnumbers(other) ? other : one;
    MetadataFile high = one.outnumbers(other) ? one : other;
    List<BigInteger> between =
        files.stream()
            .filter(file -> file.series() == low.series())
            .filter(file -> !low.outnumbers(file) && !file.outnumbers(high))
            .map(MetadataFile::number)
            .toList();
    return low.series() == Series.TIME
        || (between.stream().distinct().count() == between.size()
            && high.number().subtract(low.number()).intValueExact() == between.size() - 1);
  }

  private int byHint(VersionLineage one, VersionLineage other) {
    return Boolean.compare(isHinted.test(one.file), isHinted.test(other.file));
  }

  private static boolean isUnnumbered(VersionLineage version) {
    return version.file.series() == Series.UNNUMBERED;
  }
}
