package io.snapfeed.settings;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the value of a setting comes from.
 *
 * @param name the file's path or the variable's name
 * @param line the line of the file on which the key stands, counted from 1
 */
public record SettingOrigin(Kind kind, @Nullable String name, @Nullable Integer line) {
  public static final SettingOrigin DEFAULT = new SettingOrigin(Kind.DEFAULT, null, null);
  static final SettingOrigin FLAG = new SettingOrigin(Kind.FLAG, null, null);

  public enum Kind {
    DEFAULT,
    FILE,
    ENVIRONMENT,
    FLAG
  }

  static SettingOrigin file(Path file, int line) {
    return new SettingOrigin(Kind.FILE, file.toString(), line);
  }

  static SettingOrigin variable(String name) {
    return new SettingOrigin(Kind.ENVIRONMENT, name, null);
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
