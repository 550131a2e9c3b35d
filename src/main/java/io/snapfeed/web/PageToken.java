package io.snapfeed.web;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A cursor that is a few numbers. Clients treat its text as opaque. */
record PageToken(List<Long> numbers) {
  static Optional<PageToken> of(Parameters parameters, int length) {
    return parameters.parsed(
        "cursor",
        "the next_cursor of an earlier page",
        text -> {
          List<Long> numbers = Stream.of(text.split("-", -1)).map(Long::valueOf).toList();
          if (numbers.size() != length) {
            throw new IllegalArgumentException();
          }
          return new PageToken(numbers);
        });
  }

  static String text(long... numbers) {
    return LongStream.of(numbers).mapToObj(Long::toString).collect(Collectors.joining("-"));
  }

  long number(int index) {
    return numbers.get(index);
  }

  int count(int index) {
    return (int) Math.min(number(index), Integer.MAX_VALUE);
  }
}
