package io.snapfeed.settings;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a setting, from which its checks and its reference are made.
 *
 * @param defaultText the default as a user would write it, or null if there is none
 * @param parser throws {@link IllegalArgumentException} with the expected form
 */
public record Setting<T>(
    String key, @Nullable String defaultText, Function<String, T> parser, String description) {

  /** Declares a setting whose value is any text, and which has no default. */
  public static Setting<String> text(String key, String description) {
    return new Setting<>(key, null, Function.identity(), description);
  }

  /** Declares keys that share a prefix and are passed to a library, such as {@code kafka.*}. */
  public static Setting<String> family(String prefix, String description) {
    return text(prefix + "*", description);
  }

  boolean isFamily() {
    return key.endsWith("*");
  }

  String prefix() {
    return key.substring(0, key.length() - 1);
  }
}
