package io.snapfeed.web;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A request's path and query parameters, checked as they are read. Empty means not given. */
record Parameters(Map<String, String> values) {

  Optional<String> text(String name) {
    return Optional.ofNullable(values.get(name)).filter(value -> !value.isEmpty());
  }

  String required(String name) {
    return text(name)
        .orElseThrow(() -> HttpFailure.badRequest("The parameter " + name + " is required."));
  }

  /** Reads a value with a parser that throws if it is not of the expected form. */
  <T> Optional<T> parsed(String name, String expected, Function<String, T> parser) {
    try {
      return text(name).map(parser);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw HttpFailure.badRequest(
          "Cannot use " + name + "=" + values.get(name) + ": expected " + expected + ".");
    }
  }

  Optional<Long> number(String name, long min, long max) {
    String expected = "a whole number from " + min + (max == Long.MAX_VALUE ? "" : " to " + max);
    return parsed(
        name,
        expected,
        text -> {
          long value = Long.parseLong(text);
          if (value < min || value > max) {
            throw new IllegalArgumentException();
          }
          return value;
        });
  }

  int limit(int usual, int max) {
    return number("limit", 1, max).map(Long::intValue).orElse(usual);
  }

  /** A time in milliseconds since the epoch, given as that or in ISO 8601. */
  Optional<Long> time(String name) {
    return parsed(
        name,
        "a time such as 2026-03-01T12:00:00Z, or milliseconds since 1970",
        text ->
            text.matches("-?\\d+")
                ? Long.parseLong(text)
                : OffsetDateTime.parse(text).toInstant().toEpochMilli());
  }

  /** One of an enum's constants, by its name in lower case. */
  <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
    String names =
        Stream.of(type.getEnumConstants())
            .map(choice -> choice.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", "));
    return parsed(
        name, "one of " + names, text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)));
  }
}
