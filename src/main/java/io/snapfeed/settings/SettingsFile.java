package io.snapfeed.settings;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a properties or YAML file into flat keys, as editors on any system save it. */
final class SettingsFile {
  private static final int MAX_BYTES = 16 << 20;

  private static final Pattern COMMENT = Pattern.compile("\\s#");

  private static final Pattern CURLY_QUOTED = Pattern.compile("[“„‘][^“”‘’]*+[”“’]");
  private static final Pattern COMMENT_LINE = Pattern.compile("[ \\t\\f]*[#!]");

  private final Path file;
  private final Predicate<String> isSection;
  private final Map<String, WrittenSetting> settings = new TreeMap<>();

  private SettingsFile(Path file, Predicate<String> isSection) {
    this.file = file;
    this.isSection = isSection;
  }

  /**
   * The settings in the order of their keys. Of two lines with one key, the later counts.
   *
   * @param isSection tells an empty YAML section, which is skipped, from a setting without a value
   */
  static Collection<WrittenSetting> read(Path file, Predicate<String> isSection) {
    try {
      String text = text(file);
      List<String> lines = text.lines().toList();
      Optional<String> invisible = InvisibleCharacters.misplacedIn(lines);
      if (invisible.isPresent()) {
        throw new IOException(invisible.get());
      }
      SettingsFile reader = new SettingsFile(file, isSection);
      if (file.toString().toLowerCase(Locale.ROOT).matches(".*\\.(ya?ml|json)")) {
        reader.readYaml(text);
      } else {
        reader.readProperties(lines);
      }
      return reader.settings.values();
    } catch (NoSuchFileException e) {
      throw new UsageException(
          "The settings file " + file + " does not exist. Check the path after --config.", e);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a secret.
      String line = e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr();
      throw new UsageException(
          String.format(
              "The settings file %s is not valid YAML%s. Write `key: value`, indent with spaces and"
                  + " not with tabs, and remove any ``` lines. Put a value in quotes if it starts"
                  + " with a sign such as * or holds `: `.",
              file, line));
    } catch (IOException | IllegalArgumentException e) {
      throw new UsageException(
          "Cannot read the settings file " + file + ": " + SnapfeedException.rootMessage(e) + ".",
          e);
    }
  }

  /** A file's text: UTF-8, or UTF-16 if it starts with a byte-order mark. */
  static String text(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is larger than 16 MiB");
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (CharacterCodingException e) {
      throw new IOException("its encoding is not known. Save it as UTF-8");
    }
  }

  /** Gives the JDK's parser one entry at a time, because it tells no line numbers. */
  private void readProperties(List<String> lines) throws IOException {
    int next = 0;
    while (next < lines.size()) {
      int first = next++;
      if (!COMMENT_LINE.matcher(lines.get(first)).lookingAt()) {
        while (next < lines.size() && isContinued(lines.get(next - 1))) {
          next++;
        }
        readProperty(String.join("\n", lines.subList(first, next)), first + 1);
      }
    }
  }

  /** Whether a line ends in an odd number of backslashes. */
  private static boolean isContinued(String line) {
    return line.replace("\\\\", "").endsWith("\\");
  }

  private void readProperty(String entry, int line) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(entry));
    for (String key : properties.stringPropertyNames()) {
      String written = properties.getProperty(key).strip();
      String value = Values.unquote(written);
      if (value.equals(written) && COMMENT.matcher(value).find()) {
        throw new IOException(
            "the value of "
                + key
                + " holds ` #`. Put a comment on a line of its own, or quote a value that holds a"
                + " #");
      }
      put(key, value, line);
    }
  }

  private void readYaml(String text) throws IOException {
    try (YAMLParser yaml = new YAMLFactory().createParser(text)) {
      for (JsonToken token = yaml.nextToken(); token != null; token = yaml.nextToken()) {
        if (token == JsonToken.START_OBJECT) {
          flatten(yaml, "");
        } else if (token != JsonToken.VALUE_NULL && !yaml.getText().isEmpty()) {
          throw new IOException(
              "YAML needs `key: value` lines. If the file has key=value lines, rename it to"
                  + " *.properties");
        }
      }
    }
  }

  /** Scalars keep their text, so that a password of 007 or a version of 1.10 is not a number. */
  private void flatten(YAMLParser yaml, String prefix) throws IOException {
    for (String name = yaml.nextFieldName(); name != null; name = yaml.nextFieldName()) {
      String key = prefix + name;
      int line = yaml.currentTokenLocation().getLineNr();
      switch (yaml.nextToken()) {
        case START_OBJECT -> flatten(yaml, key + ".");
        case START_ARRAY -> put(key, items(yaml, key), line);
        default -> {
          String value = yaml.hasToken(JsonToken.VALUE_NULL) ? "" : scalar(yaml, key);
          if (!value.isEmpty() || !isSection.test(key)) {
            put(key, value, line);
          }
        }
      }
    }
  }

  private void put(String key, String value, int line) throws IOException {
    if (CURLY_QUOTED.matcher(value).matches()) {
      throw new IOException(
          "the value on line "
              + line
              + " is in curly quotes. Remove them, or type plain quotes in their place");
    }
    settings.put(key, new WrittenSetting(key, value, SettingOrigin.file(file, line)));
  }

  private static String items(YAMLParser yaml, String key) throws IOException {
    StringJoiner items = new StringJoiner(",");
    while (yaml.nextToken() != JsonToken.END_ARRAY) {
      if (!yaml.currentToken().isScalarValue()) {
        throw new IOException("the list " + key + " may hold only plain values");
      }
      items.add(scalar(yaml, key));
    }
    return items.toString();
  }

  /** The parser would give an alias's name as if it were the value. */
  private static String scalar(YAMLParser yaml, String key) throws IOException {
    if (yaml.isCurrentAlias()) {
      throw new IOException(
          "the value of "
              + key
              + " starts with *, which in YAML is an alias. Quote it, or write out what it stands"
              + " for");
    }
    return yaml.getText().strip();
  }
}
