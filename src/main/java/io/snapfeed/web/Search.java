package io.snapfeed.web;

import io.snapfeed.event.Glob;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The parameter {@code search}: words that must all occur, in any case, and may hold wildcards. */
record Search(List<Glob> words) {
  private static final int MAX_LENGTH = 256;

  static Optional<Search> of(Parameters parameters) {
    return parameters.text("search").map(Search::parse);
  }

  boolean finds(String text) {
    String lowerCase = text.toLowerCase(Locale.ROOT);
    return words.stream().allMatch(word -> word.matches(lowerCase));
  }

  private static Search parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw HttpFailure.badRequest(
          "The search is longer than "
              + MAX_LENGTH
              + " characters. Search for a part of the name.");
    }
    return new Search(
        Stream.of(text.toLowerCase(Locale.ROOT).split("\\s+", -1))
            .map(word -> new Glob("*" + word + "*"))
            .toList());
  }
}
