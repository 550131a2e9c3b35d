package io.snapfeed.web;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One page of a list that is replayed anew for each. The cursor's first number is its start. */
record ListPage(Optional<PageToken> cursor, int limit) {
  /** The cursor has one more number for each point that it pins. */
  static ListPage of(Parameters parameters, int points) {
    return new ListPage(PageToken.of(parameters, 1 + points), parameters.limit(100, 1000));
  }

  /** The sequence at which the first page found a point, counted from 0. */
  Optional<Long> pinned(int point) {
    return cursor.map(token -> token.number(1 + point));
  }

  <T> List<T> cut(List<T> all) {
    return all.subList(start(all), end(all));
  }

  @Nullable String nextCursor(List<?> all, long... pins) {
    return end(all) == all.size()
        ? null
        : PageToken.text(LongStream.concat(LongStream.of(end(all)), LongStream.of(pins)).toArray());
  }

  private int start(List<?> all) {
    return Math.min(cursor.map(token -> token.count(0)).orElse(0), all.size());
  }

  private int end(List<?> all) {
    return Math.min(start(all) + limit, all.size());
  }
}
