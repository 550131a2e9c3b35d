package io.snapfeed.settings;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the value of a setting comes from.
 *
 * @param name the file's path or the variable's name
 * @param line the line of the file on which the key stands, counted from 1
 */
public record Origin(Kind kind, @Nullable String name, @Nullable Integer line) {
  public static final Origin DEFAULT = new Origin(Kind.DEFAULT, null, null);
  static final Origin FLAG = new Origin(Kind.FLAG, null, null);

  public enum Kind {
    DEFAULT,
    FILE,
    ENVIRONMENT,
    FLAG
  }

  static Origin file(Path file, int line) {
    return new Origin(Kind.FILE, file.toString(), line);
  }

  static Origin variable(String name) {
    return new Origin(Kind.ENVIRONMENT, name, null);
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DEFAULT -> "default";
      case FILE -> name + " line " + line;
      case ENVIRONMENT -> "environment variable " + name;
      case FLAG -> "--set";
    };
  }
}
