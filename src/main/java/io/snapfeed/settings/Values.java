package io.snapfeed.settings;

import java.math.BigDecimal;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parsers for the values of settings. Each failure says which forms are accepted. */
public final class Values {
  private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*([a-z]*)");
  private static final Pattern AGO = Pattern.compile("(?i)(.+?)\\s+ago");
  private static final Pattern SPACED_ZONE = Pattern.compile("(.*\\d)\\s+([A-Za-z+-]\\S*)");

  private Values() {}

  /** Reads {@code 200ms}, {@code 30 s}, {@code 5 minutes}, {@code 7d} or {@code PT1S}. */
  public static Duration duration(String text) {
    String expected = "expected a duration such as 200ms, 30s, 5m, 2h or 7d";
    String lower = text.strip().toLowerCase(Locale.ROOT);
    Matcher amount = AMOUNT.matcher(lower);
    try {
      if (lower.startsWith("p") && !lower.contains("-")) {
        return Duration.ofMillis(Duration.parse(lower).toMillis());
      }
      require(amount.matches(), expected);
      BigDecimal count = new BigDecimal(amount.group(1));
      long unit =
          switch (amount.group(2)) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            case "w", "week", "weeks" -> 604_800_000;
            default -> 0;
          };
      require(unit > 0 || count.signum() == 0, expected + ", with its unit");
      return Duration.ofMillis(count.multiply(BigDecimal.valueOf(unit)).longValueExact());
    } catch (DateTimeParseException | ArithmeticException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  public static Duration positiveDuration(String text) {
    Duration duration = duration(text);
    require(!duration.isZero(), "expected a duration above zero");
    return duration;
  }

  /** Reads a number of bytes, such as {@code 4096}, {@code 256KiB} or {@code 1 MB}. */
  public static Function<String, Long> size(long min, long max) {
    return text -> {
      String expected =
          "expected a size such as 512KiB or 4MiB, from " + min + " to " + max + " bytes";
      Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
      require(amount.matches(), expected);
      long unit =
          switch (amount.group(2)) {
            case "", "b", "bytes" -> 1;
            case "k", "ki", "kib" -> 1L << 10;
            case "m", "mi", "mib" -> 1L << 20;
            case "g", "gi", "gib" -> 1L << 30;
            case "kb" -> 1_000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            default -> throw new IllegalArgumentException(expected);
          };
      double bytes = Double.parseDouble(amount.group(1)) * unit;
      require(bytes >= min && bytes <= max, expected);
      return (long) bytes;
    };
  }

  public static Function<String, Integer> integer(int min, int max) {
    return text -> {
      boolean valid =
          text.matches("[+-]?\\d{1,10}")
              && Long.parseLong(text) >= min
              && Long.parseLong(text) <= max;
      require(valid, "expected a whole number from " + min + " to " + max);
      return Integer.valueOf(text);
    };
  }

  public static Boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException("expected true or false");
    };
  }

  /** Reads a constant's name in any case, with dashes or underscores. */
  public static <E extends Enum<E>> Function<String, E> choice(Class<E> type) {
    List<E> choices = List.of(type.getEnumConstants());
    String names = choices.stream().map(Enum::name).collect(Collectors.joining(", "));
    String expected = "expected one of " + names.toLowerCase(Locale.ROOT).replace('_', '-');
    return text ->
        choices.stream()
            .filter(choice -> choice.name().equalsIgnoreCase(text.replace('-', '_')))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException(expected));
  }

  /**
   * Splits at the commas outside backquotes. Brackets around the list and quotes around an item are
   * dropped.
   */
  public static List<String> list(String text) {
    String items =
        text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
    return Pattern.compile(",(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)")
        .splitAsStream(items)
        .map(Values::unquote)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /**
   * Reads an ISO date or time, {@code 2026-03-31 23:59:00}, epoch milliseconds or {@code 3d ago}. A
   * date means its first instant. The clock gives the present, and the zone for text that names
   * none.
   */
  public static Instant instant(String text, Clock clock) {
    String value = text.strip();
    Matcher ago = AGO.matcher(value);
    try {
      if (value.equalsIgnoreCase("now")) {
        return clock.instant();
      } else if (ago.matches()) {
        return clock.instant().minus(duration(ago.group(1)));
      } else if (value.matches("\\d{12,14}")) {
        return Instant.ofEpochMilli(Long.parseLong(value));
      }
      Matcher spaced = SPACED_ZONE.matcher(value);
      return spaced.matches()
          ? instantInZone(spaced.group(1), ZoneId.of(spaced.group(2)))
          : instantInZone(value, clock.getZone());
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "expected a time such as 2026-03-31, 2026-03-31 23:59:00,"
              + " 2026-03-31T23:59:00+02:00, 1775001540000 (epoch milliseconds) or 3d ago",
          e);
    }
  }

  /** Removes the spaces around a value, and the quotes that people add out of habit. */
  static String unquote(String text) {
    String value = text.strip();
    boolean quoted =
        value.length() >= 2
            && (value.charAt(0) == '"' || value.charAt(0) == '\'')
            && value.indexOf(value.charAt(0), 1) == value.length() - 1;
    return quoted ? value.substring(1, value.length() - 1) : value;
  }

  private static Instant instantInZone(String text, ZoneId zone) {
    String iso = text.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d)[ t]+", "$1T");
    if (!iso.contains("T")) {
      return LocalDate.parse(iso).atStartOfDay(zone).toInstant();
    }
    var time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(
            iso.replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"),
            ZonedDateTime::from,
            LocalDateTime::from);
    return (time instanceof LocalDateTime local ? local.atZone(zone) : ZonedDateTime.from(time))
        .toInstant();
  }

  private static void require(boolean condition, String expected) {
    if (!condition) {
      throw new IllegalArgumentException(expected);
    }
  }
}
