package io.snapfeed.cli.options;

import io.snapfeed.error.UsageException;
import io.snapfeed.settings.Values;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import picocli.CommandLine.Option;

/** The flags that say how a time is read. */
public final class TimeOptions {
  public static final String FORMS =
      "2026-03-31, '2026-03-31 23:59:00', 2026-03-31T23:59:00+02:00, epoch milliseconds or '3d"
          + " ago'";

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      order = 20,
      description =
          "The time zone for times that are given without one, such as Europe/Oslo. Default: UTC.")
  private String zone = "UTC";

  /** Reads the time that a flag or an argument gives. */
  public Instant instant(String name, String text) {
    try {
      return parse(text);
    } catch (IllegalArgumentException e) {
      throw new UsageException("Cannot read " + name + " " + text + ": " + e.getMessage() + ".", e);
    }
  }

  /** Throws {@link IllegalArgumentException} if the text is no time. */
  public Instant parse(String text) {
    Instant instant = Values.instant(text, Clock.system(zone()));
    try {
      return Instant.ofEpochMilli(instant.toEpochMilli());
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("expected a time nearer to the present", e);
    }
  }

  private ZoneId zone() {
    try {
      return ZoneId.of(zone);
    } catch (DateTimeException e) {
      throw new UsageException(
          "Cannot read --zone " + zone + ": expected a zone such as UTC, +02:00 or Europe/Oslo.",
          e);
    }
  }
}
