package io.snapfeed.service;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Numbers and times as people read them. */
public final class Units {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ssX").withZone(ZoneOffset.UTC);

  private Units() {}

  public static String time(long epochMillis) {
    return TIME.format(Instant.ofEpochMilli(epochMillis));
  }

  /** Such as {@code 1 file} or {@code 1,200 files}. */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** The first names, and how many more there are. */
  public static String some(List<String> names, int limit) {
    return names.size() <= limit
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, limit)) + " and " + (names.size() - limit) + " more";
  }

  /** A share from 0 to 1, to a tenth of a percent. */
  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share).replace(".0%", "%");
  }

  public static String bytes(long bytes) {
    int power = (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %siB", bytes / Math.pow(1024, power), "KMGTPE".charAt(power - 1));
  }

  /** A length of time in the largest unit that loses nothing. */
  public static String exactly(long millis) {
    for (var unit :
        List.of(
            Map.entry("d", 86_400_000),
            Map.entry("h", 3_600_000),
            Map.entry("m", 60_000),
            Map.entry("s", 1_000))) {
      if (millis % unit.getValue() == 0) {
        return millis / unit.getValue() + unit.getKey();
      }
    }
    return millis + "ms";
  }

  /** A length of time in its largest whole unit. */
  public static String duration(Duration duration) {
    if (duration.toDays() >= 2) {
      return duration.toDays() + " d";
    } else if (duration.toHours() >= 2) {
      return duration.toHours() + " h";
    } else if (duration.toMinutes() >= 2) {
      return duration.toMinutes() + " min";
    }
    return duration.toSeconds() + " s";
  }
}
