package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.UsageException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Links from a snapshot to the job that wrote it. A pattern is a URL with summary keys in braces,
 * such as {@code https://spark.example.com/history/{app-id}}.
 */
public final class JobLinks {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

  /** The writer controls the summary, so a placeholder may not choose the scheme or the host. */
  private static final Pattern FORM =
      Pattern.compile("https?://[^/?#{}\\s\\\\]+[/?#]([^{}\\s]|\\{[^{}]+})*+");

  private final SortedMap<String, String> patterns;

  record Link(String name, String url) {}

  /** Takes the patterns by name. With {@code keyPrefix}, a name is the setting, for errors. */
  public JobLinks(Map<String, String> patterns, String keyPrefix) {
    patterns.forEach(
        (name, pattern) -> {
          if (!FORM.matcher(pattern).matches() || !PLACEHOLDER.matcher(pattern).find()) {
            throw new UsageException(
                String.format(
                    "Cannot use %s%s=%s: expected an http or https URL with a summary key in braces"
                        + " after the host, such as https://spark.example.com/history/{app-id}.",
                    keyPrefix, name, pattern));
          }
        });
    this.patterns = new TreeMap<>(patterns);
  }

  /** A link for each pattern whose keys are all in the summary. */
  List<Link> linksFor(Map<String, String> summary) {
    return patterns.entrySet().stream()
        .filter(
            pattern ->
                PLACEHOLDER
                    .matcher(pattern.getValue())
                    .results()
                    .allMatch(key -> isUsable(summary.get(key.group(1)))))
        .map(
            pattern ->
                new Link(
                    pattern.getKey(),
                    PLACEHOLDER
                        .matcher(pattern.getValue())
                        .replaceAll(
                            key ->
                                URLEncoder.encode(summary.get(key.group(1)), UTF_8)
                                    .replace("+", "%20"))))
        .toList();
  }

  /** Encoding leaves dots alone, and a browser would resolve them to another path. */
  private static boolean isUsable(@Nullable String value) {
    return value != null && !value.matches("\\.{0,2}");
  }
}
