package io.snapfeed.settings;

import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds secrets inside any value: in URLs, connection strings, JAAS lines, JSON and PEM. */
public final class EmbeddedSecrets {
  public static final String MASK = "[redacted]";

  private static final String NAME =
      "(?:password|passwd|pwd|passphrase|secret|token|credentials?|signature|[?&]sig|(?:access|account|api|private|secret)[._-]?key)";

  /** In each alternative the only group is the secret. */
  private static final Pattern SECRET =
      Pattern.compile(
          String.join(
              "|",
              // People leave @ and / in a password unescaped. Digits before a slash are a port.
              "://[^/:@\\s\\[]{0,256}:(?!\\d{1,5}[/,;?])([^\\s?\",]{1,1024}|[^\\s/@\"]{1,1024})@",
              "jdbc:oracle:\\w{1,8}:[^/@\\s]{1,256}/([^@\\s]{1,1024})@",
              NAME + "[\"']?\\s{0,8}[=:]\\s{0,8}\"(.{1,8192}?)(?<!\\\\)\"",
              NAME + "[\"']?\\s{0,8}[=:]\\s{0,8}'([^']++)'",
              NAME + "=\\{([^}]++)}",
              NAME + "\\s{0,8}=\\s{0,8}([^&;\\s]++)",
              "authorization[\"']?\\s{0,8}[=:]\\s{0,8}[\"']?(?:bearer|basic) ([\\w.~+/=-]++)",
              "PRIVATE KEY-----([\\w+/=\\s\\\\]{16,}+)"),
          Pattern.CASE_INSENSITIVE);

  /** Every match holds one of these, so most long properties need not meet the pattern. */
  private static final List<String> HINTS =
      List.of("@", "pass", "pwd", "secret", "token", "credential", "sig", "key", "authorization");

  private EmbeddedSecrets() {}

  /** The value with {@link #MASK} in place of each secret. */
  public static String mask(String value) {
    if (HINTS.stream().noneMatch(value.toLowerCase(Locale.ROOT)::contains)) {
      return value;
    }
    StringBuilder masked = new StringBuilder();
    int copied = 0;
    for (Matcher found = SECRET.matcher(value); found.find(); ) {
      int group = secretGroup(found);
      masked.append(value, copied, found.start(group)).append(MASK);
      copied = found.end(group);
    }
    return masked.append(value, copied, value.length()).toString();
  }

  static Stream<String> in(String value) {
    return SECRET.matcher(value).results().map(found -> found.group(secretGroup(found)));
  }

  private static int secretGroup(MatchResult found) {
    return IntStream.rangeClosed(1, found.groupCount())
        .filter(group -> found.start(group) >= 0)
        .findFirst()
        .orElseThrow();
  }
}
