package io.snapfeed.settings;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges a file, then the environment, then flags, and reports every mistake in them at once. */
public final class SettingsLoader {
  private static final Logger LOG = LoggerFactory.getLogger(SettingsLoader.class);
  private static final String VARIABLE_PREFIX = "SNAPFEED_";
  static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");

  private static final Pattern SHELL_VARIABLE = Pattern.compile("\\$\\{([A-Z][A-Z0-9_]*)}");

  /** What Kubernetes injects for services named snapfeed*, and the launcher's own variables. */
  private static final Pattern FOREIGN_VARIABLE =
      Pattern.compile(".*_SERVICE_(HOST|PORT).*|.*_PORT_\\d+_(TCP|UDP).*|SNAPFEED_(HOME|PLUGINS)");

  private final Map<String, Setting<?>> declared = new TreeMap<>();
  private final Map<String, String> environment;
  private final Map<String, WrittenSetting> written = new TreeMap<>();
  private final Map<String, String> values = new TreeMap<>();
  private final Set<String> problems = new LinkedHashSet<>();

  private SettingsLoader(List<Setting<?>> declarations, Map<String, String> environment) {
    declarations.forEach(setting -> declared.put(setting.key(), setting));
    this.environment = environment;
  }

  /**
   * Returns settings whose every value parses, or throws {@link UsageException}. The defaults
   * replace the declared ones.
   */
  public static Settings load(
      List<Setting<?>> declarations,
      Map<String, String> defaults,
      @Nullable Path file,
      Map<String, String> environment,
      Map<String, String> flags) {
    SettingsLoader loader = new SettingsLoader(declarations, environment);
    defaults.forEach(
        (key, value) -> loader.put(new WrittenSetting(key, value, SettingOrigin.DEFAULT)));
    if (file != null) {
      SettingsFile.read(file, loader::isSection).forEach(loader::put);
    }
    new TreeMap<>(environment).forEach(loader::putVariable);
    flags.forEach(
        (key, value) ->
            loader.put(new WrittenSetting(key.strip(), Values.unquote(value), SettingOrigin.FLAG)));
    return loader.finish();
  }

  private void put(WrittenSetting setting) {
    Optional<String> invisible = InvisibleCharacters.in(setting.key());
    if (invisible.isPresent()) {
      // The key is not shown: the character may stand between a key and its secret.
      problems.add(
          "A key from %s holds %s. Delete it or type a plain space in its place."
              .formatted(setting.origin(), invisible.get()));
    } else {
      PastedKeys.translate(setting.key()).ifPresent(own -> written.put(own, setting));
    }
  }

  private boolean isSection(String key) {
    return PastedKeys.isSection(key)
        || (!declared.containsKey(key)
            && declared.values().stream().anyMatch(setting -> setting.isIn(key)));
  }

  private void putVariable(String name, String value) {
    if (!name.startsWith(VARIABLE_PREFIX)
        || FOREIGN_VARIABLE.matcher(name).matches()
        || value.startsWith("tcp://")) {
      return;
    }
    String rest = name.substring(VARIABLE_PREFIX.length()).toLowerCase(Locale.ROOT);
    String spelledOut =
        rest.replace("___", "\0").replace("__", "-").replace('_', '.').replace('\0', '_');
    String key =
        declared.values().stream()
            .map(setting -> setting.namedAsIn(spelledOut).key())
            .filter(
                candidate ->
                    candidate.replaceAll("[.-]", "_").equals(rest)
                        || candidate.replace('-', '.').equals(spelledOut.replace('-', '.')))
            .findFirst()
            .orElse(spelledOut);
    if (declarationOf(key).isPresent()) {
      written.put(key, new WrittenSetting(key, value.strip(), SettingOrigin.variable(name)));
    } else {
      // Not an error: the variable may be there for a ${env:...} reference.
      Spelling.nearest(
              key, declared.values().stream().map(one -> one.namedAsIn(key).key()).toList(), 2)
          .ifPresent(
              near ->
                  LOG.warn(
                      "The environment variable {} names no setting. Did you mean {}?",
                      name,
                      variable(near)));
    }
  }

  /** The environment variable that sets a key. */
  public static String variable(String key) {
    return VARIABLE_PREFIX + key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
  }

  private Settings finish() {
    written.forEach((key, setting) -> values.put(key, resolveReferences(key, setting.value())));
    Secrets secrets = Secrets.in(values, key -> false);
    values.forEach(this::check);
    if (!problems.isEmpty()) {
      String text =
          problems.size() == 1
              ? problems.iterator().next()
              : "The settings have %s problems:\n  %s"
                  .formatted(problems.size(), String.join("\n  ", problems));
      throw new UsageException(secrets.scrub(text));
    }
    return new Settings(values, written, declared.keySet(), secrets);
  }

  private void check(String key, String value) {
    Setting<?> setting = declarationOf(key).orElse(null);
    Optional<String> name =
        declared.values().stream().flatMap(one -> one.nameIn(key).stream()).findFirst();
    if (setting == null && key.matches("[\\w+/]{32,}")) {
      // Most likely a line of a pasted key, which must not be shown.
      problems.add(
          "A line is not key=value. Keep a value of several lines in a file, and give it as"
              + " ${file:PATH}.");
    } else if (setting == null) {
      problems.add("Unknown setting " + key + ". " + suggestion(key));
    } else if (name.isPresent() && !name.get().matches(Setting.NAME_PATTERN)) {
      problems.add(
          "Cannot use the name in "
              + key
              + ": expected up to 64 letters, digits, dashes and underscores.");
    } else if (!value.isEmpty() && !REFERENCE.matcher(value).find()) {
      try {
        requireNonNull(setting.parser().apply(value));
      } catch (IllegalArgumentException e) {
        String invisible =
            InvisibleCharacters.in(value)
                .map(
                    " The value holds %s. Delete it or type a plain space in its place."::formatted)
                .orElse("");
        problems.add(
            "Cannot use " + key + "=" + shown(key) + ": " + e.getMessage() + "." + invisible);
      }
    }
  }

  /** A value for a message, without the text that a reference stands for. */
  private String shown(String key) {
    WrittenSetting setting = requireNonNull(written.get(key));
    return setting.hasReference() && !setting.isReference()
        ? EmbeddedSecrets.MASK
        : setting.value();
  }

  private String suggestion(String key) {
    List<String> candidates = new ArrayList<>();
    for (Setting<?> declaration : declared.values()) {
      Setting<?> setting = declaration.namedAsIn(key);
      candidates.add(
          setting.isFamily()
              ? setting.prefix()
                  + key.substring(
                      (declaration.isNamed() ? key.lastIndexOf('.') : key.indexOf('.')) + 1)
              : setting.key());
    }
    // The name is left out more easily than any other part.
    return candidates.stream()
        .filter(candidate -> candidate.replace(".NAME.", ".").equals(key))
        .findFirst()
        .or(() -> Spelling.nearest(key, candidates, Math.max(2, key.length() / 3)))
        .map(near -> "Did you mean " + near + "?")
        .orElse("`snapfeed settings` lists all settings.");
  }

  private Optional<Setting<?>> declarationOf(String key) {
    return Optional.<Setting<?>>ofNullable(declared.get(key))
        .or(
            () ->
                declared.values().stream()
                    .<Setting<?>>map(setting -> setting.namedAsIn(key))
                    .filter(setting -> setting.declares(key))
                    .findFirst());
  }

  private String resolveReferences(String key, String value) {
    Matcher shellVariable = SHELL_VARIABLE.matcher(value);
    if (shellVariable.find()) {
      problems.add(
          "%s holds %s. Write ${env:%s} for an environment variable."
              .formatted(key, shellVariable.group(), shellVariable.group(1)));
    }

    return REFERENCE
        .matcher(value)
        .replaceAll(reference -> Matcher.quoteReplacement(lookUp(key, reference)));
  }

  /**
   * What a reference stands for. Empty if that is a problem, or the reference would count as the
   * secret and be hidden from its own message.
   */
  private String lookUp(String key, MatchResult reference) {
    String name = reference.group(2);
    String problem = "is not set";
    try {
      String value =
          reference.group(1).equals("env")
              ? environment.get(name)
              : SettingsFile.text(Path.of(name)).stripTrailing();
      if (value != null) {
        return value;
      }
    } catch (FileSystemException | InvalidPathException e) {
      problem = "cannot be read";
    } catch (IOException e) {
      problem = "cannot be read: " + e.getMessage();
    }
    problems.add(key + " refers to " + reference.group() + ", which " + problem + ".");
    return "";
  }
}
