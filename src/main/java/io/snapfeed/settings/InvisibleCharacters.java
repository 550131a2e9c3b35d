package io.snapfeed.settings;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds characters that look like a space or like nothing, which text gains when it is copied from
 * a web page or a chat. The parsers would take such a character for part of a key or a value.
 */
final class InvisibleCharacters {
  private static final String INVISIBLE = "[\\p{Z}\\p{Cf}\\p{Cc}&&[^ \\t\\f\\r\\n]]";
  private static final Pattern ANYWHERE = Pattern.compile(INVISIBLE);

  /** In the indentation, beside a separator or at the end of a line; not inside a value's text. */
  private static final Pattern MISPLACED =
      Pattern.compile("(?<![^\\s=:,\\[{\"'-])%1$s|%1$s(?![^\\s=:,#\\]}\"'])".formatted(INVISIBLE));

  private static final Pattern QUOTED =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|`[^`]*+`", Pattern.DOTALL);
  private static final Pattern COMMENT = Pattern.compile("(?s)(?:^\\s*+!|^#|\\s#).*");

  private InvisibleCharacters() {}

  /** Names the first one in the text, as in "an invisible character, U+00A0 (no-break space)". */
  static Optional<String> in(String text) {
    return first(ANYWHERE, text);
  }

  /** Says which line holds a misplaced one, and what to do. Quotes and comments may hold any. */
  static Optional<String> misplacedIn(List<String> lines) {
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (ANYWHERE.matcher(line).find()) {
        String bare = COMMENT.matcher(QUOTED.matcher(line).replaceAll("''")).replaceFirst("");
        Optional<String> found = first(MISPLACED, bare);
        if (found.isPresent()) {
          return Optional.of(
              ("line %d holds %s. Delete it or type a plain space in its place. If it belongs to a"
                      + " value, put the value in quotes")
                  .formatted(i + 1, found.get()));
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<String> first(Pattern pattern, String text) {
    Matcher found = pattern.matcher(text);
    if (!found.find()) {
      return Optional.empty();
    }
    int character = found.group().codePointAt(0);
    return Optional.of(
        "an invisible character, U+%04X (%s)"
            .formatted(character, Character.getName(character).toLowerCase(Locale.ROOT)));
  }
}
