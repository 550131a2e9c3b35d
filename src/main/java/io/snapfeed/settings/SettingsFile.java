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
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a properties or YAML file into flat keys, as editors on any system save it. */
final class SettingsFile {
  private static final int MAX_BYTES = 16 << 20;

  private static final Pattern COMMENT = Pattern.compile("\\s#");

  private SettingsFile() {}

  static Map<String, String> read(Path file) {
    try {
      String text = text(file);
      boolean yaml = file.toString().toLowerCase(Locale.ROOT).matches(".*\\.(ya?ml|json)");
      return yaml ? yaml(text) : properties(text);
    } catch (NoSuchFileException e) {
      throw new UsageException(
          "The settings file " + file + " does not exist. Check the path after --config.", e);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a secret.
      String line = e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr();
      throw new UsageException(
          String.format(
              "The settings file %s is not valid YAML%s. Write `key: value` with plain spaces, and"
                  + " no tabs, no-break spaces or ``` lines. Quote a value that starts with a sign"
                  + " such as * or holds `: `.",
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

  private static Map<String, String> properties(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    Map<String, String> values = new TreeMap<>();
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
      values.put(key, value);
    }
    return values;
  }

  private static Map<String, String> yaml(String text) throws IOException {
    Map<String, String> values = new TreeMap<>();
    try (YAMLParser yaml = new YAMLFactory().createParser(text)) {
      for (JsonToken token = yaml.nextToken(); token != null; token = yaml.nextToken()) {
        if (token == JsonToken.START_OBJECT) {
          flatten(yaml, "", values);
        } else if (token != JsonToken.VALUE_NULL && !yaml.getText().isEmpty()) {
          throw new IOException(
              "YAML needs `key: value` lines; name a file of key=value lines *.properties");
        }
      }
    }
    return values;
  }

  /** Scalars keep their text, so that a password of 007 or a version of 1.10 is not a number. */
  private static void flatten(YAMLParser yaml, String prefix, Map<String, String> values)
      throws IOException {
    for (String name = yaml.nextFieldName(); name != null; name = yaml.nextFieldName()) {
      String key = prefix + name;
      switch (yaml.nextToken()) {
        case START_OBJECT -> flatten(yaml, key + ".", values);
        case START_ARRAY -> values.put(key, items(yaml, key));
        case VALUE_NULL -> values.put(key, "");
        default -> values.put(key, scalar(yaml, key));
      }
    }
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
