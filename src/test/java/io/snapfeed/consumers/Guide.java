package io.snapfeed.consumers;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The code blocks of a page in {@code docs}, so that what is run is what a reader copies. */
public record Guide(String page) {
  /** The first block that holds this text. */
  public String block(String text) {
    try {
      return Pattern.compile("(?s)```\\w+\n(.*?)```")
          .matcher(Files.readString(Path.of("docs", page)))
          .results()
          .map(block -> block.group(1))
          .filter(block -> block.contains(text))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, String> properties(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(block(text)));
    Map<String, String> map = new TreeMap<>();
    properties.stringPropertyNames().forEach(key -> map.put(key, properties.getProperty(key)));
    return map;
  }

  /** What the page gives to {@code --set}, and then more. */
  String[] feedSettings(String... more) {
    return Stream.concat(
            Pattern.compile("--set (\\S+)")
                .matcher(block("snapfeed run"))
                .results()
                .map(setting -> setting.group(1)),
            Stream.of(more))
        .toArray(String[]::new);
  }
}
