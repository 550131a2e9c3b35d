package io.snapfeed.event;

/** A pattern in which {@code *} matches any text, dots included, and {@code ?} one character. */
public record Glob(String pattern) {

  public boolean isExact() {
    return literalPrefix().equals(pattern);
  }

  /** The text before the first wildcard. */
  public String literalPrefix() {
    int end = 0;
    while (end < pattern.length() && pattern.charAt(end) != '*' && pattern.charAt(end) != '?') {
      end++;
    }
    return pattern.substring(0, end);
  }

  /** Backtracks only to the last star, so the time is at most the product of the two lengths. */
  public boolean matches(String text) {
    int at = 0;
    int star = -1;
    int starMatchedTo = 0;
    for (int i = 0; i < text.length(); ) {
      char expected = at < pattern.length() ? pattern.charAt(at) : '\0';
      if (expected == '*') {
        star = at++;
        starMatchedTo = i;
      } else if (at < pattern.length() && (expected == '?' || expected == text.charAt(i))) {
        at++;
        i++;
      } else if (star >= 0) {
        at = star + 1;
        i = ++starMatchedTo;
      } else {
        return false;
      }
    }
    while (pattern.startsWith("*", at)) {
      at++;
    }
    return at == pattern.length();
  }

  @Override
  public String toString() {
    return pattern;
  }
}
