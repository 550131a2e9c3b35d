package io.snapfeed.settings;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a setting, from which its checks and its reference are made.
 *
 * <p>A key such as {@code webhook.NAME.url} declares the setting for every name that a user
 * chooses.
 *
 * @param defaultText the default as a user would write it, or null if there is none
 * @param parser throws {@link IllegalArgumentException} with the expected form
 */
public record Setting<T>(
    String key, @Nullable String defaultText, Function<String, T> parser, String description) {

  private static final String NAME = ".NAME.";

  /** Such a name also fits into the names of topics and metrics. */
  static final String NAME_PATTERN = "[A-Za-z0-9_-]{1,64}";

  /** Declares a setting whose value is any text, and which has no default. */
  public static Setting<String> text(String key, String description) {
    return new Setting<>(key, null, Function.identity(), description);
  }

  /** Declares keys that share a prefix and are passed to a library, such as {@code kafka.*}. */
  public static Setting<String> family(String prefix, String description) {
    return text(prefix + "*", description);
  }

  /** The setting of one name. */
  public Setting<T> named(String name) {
    return new Setting<>(key.replace(NAME, "." + name + "."), defaultText, parser, description);
  }

  public boolean isNamed() {
    return key.contains(NAME);
  }

  /** What stands in a user's key where this one has {@code NAME}, whatever follows it. */
  Optional<String> nameIn(String given) {
    String area = key.substring(0, key.indexOf(NAME) + 1);
    int end = given.indexOf('.', area.length());
    return isNamed() && given.startsWith(area) && end > 0
        ? Optional.of(given.substring(area.length(), end))
        : Optional.empty();
  }

  /** The setting as it would apply to a user's key: with that key's name, if it takes one. */
  Setting<T> namedAsIn(String given) {
    return nameIn(given).map(this::named).orElse(this);
  }

  boolean declares(String given) {
    return isFamily() ? given.startsWith(prefix()) : given.equals(key);
  }

  /** Whether a key is a YAML section that this setting is written in, as {@code broker} is. */
  boolean isIn(String section) {
    return namedAsIn(section + ".").key().startsWith(section + ".");
  }

  boolean isFamily() {
    return key.endsWith("*");
  }

  String prefix() {
    return key.substring(0, key.length() - 1);
  }
}
