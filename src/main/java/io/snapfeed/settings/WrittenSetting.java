package io.snapfeed.settings;

/**
 * One setting as the user wrote it: before a pasted key is translated, and before {@code
 * ${env:NAME}} and {@code ${file:PATH}} are replaced.
 */
public record WrittenSetting(String key, String value, SettingOrigin origin) {
  /** Whether any part of the value is read from an environment variable or from a file. */
  public boolean hasReference() {
    return SettingsLoader.REFERENCE.matcher(value).find();
  }

  /** Whether the value consists of one reference, and so shows no secret. */
  public boolean isReference() {
    return SettingsLoader.REFERENCE.matcher(value).matches();
  }

  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return key + " from " + origin;
  }
}
