package io.snapfeed.settings;

import io.snapfeed.error.UsageException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Checked settings. An empty value counts as not given. */
public final class Settings {
  private final Map<String, String> values;
  private final Map<String, WrittenSetting> written;
  private final Set<String> declaredKeys;
  private final Secrets secrets;

  Settings(
      Map<String, String> values,
      Map<String, WrittenSetting> written,
      Set<String> declaredKeys,
      Secrets secrets) {
    this.values = values;
    this.written = written;
    this.declaredKeys = declaredKeys;
    this.secrets = secrets;
  }

  /** How each given setting was written, by its key. An overridden value is not among them. */
  public Map<String, WrittenSetting> written() {
    return Collections.unmodifiableMap(written);
  }

  /** The value of a setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return find(setting)
        .orElseThrow(
            () -> new UsageException("The setting " + setting.key() + " is required here."));
  }

  /** The given value, or else the default if there is one. */
  public <T> Optional<T> find(Setting<T> setting) {
    String text = isGiven(setting) ? values.get(setting.key()) : setting.defaultText();
    return Optional.ofNullable(text).map(setting.parser());
  }

  public boolean isGiven(Setting<?> setting) {
    return !values.getOrDefault(setting.key(), "").isEmpty();
  }

  /** Whether its key is there without a value, as when it refers to an empty variable. */
  public boolean isLeftEmpty(Setting<?> setting) {
    return values.containsKey(setting.key()) && !isGiven(setting);
  }

  /** The members of a {@link Setting#family} without their prefix, except those declared alone. */
  public Map<String, String> family(Setting<String> family) {
    Map<String, String> members = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(family.prefix()) && !declaredKeys.contains(key)) {
            members.put(key.substring(family.prefix().length()), value);
          }
        });
    return members;
  }

  /** The names, in order, that have a value for this setting with a {@code NAME} or a sibling. */
  public List<String> names(Setting<?> named) {
    return values.entrySet().stream()
        .filter(value -> !value.getValue().isEmpty())
        .flatMap(value -> named.nameIn(value.getKey()).stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** The same settings with one more value, which must be valid and no secret. */
  public Settings with(String key, String value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.put(key, value);
    return new Settings(changed, written, declaredKeys, secrets);
  }

  /** The same settings, with the values of more keys counted as secrets. */
  public Settings hiding(Predicate<String> secretKeys) {
    return new Settings(values, written, declaredKeys, Secrets.in(values, secretKeys));
  }

  public Secrets secrets() {
    return secrets;
  }

  /** The secrets, and every value that was read through a reference. */
  public Secrets secretsAndReferences() {
    return secrets.and(
        written.entrySet().stream()
            .filter(setting -> setting.getValue().hasReference())
            .map(setting -> values.getOrDefault(setting.getKey(), ""))
            .toList());
  }
}
