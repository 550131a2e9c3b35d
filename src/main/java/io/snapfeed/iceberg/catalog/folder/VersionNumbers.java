package io.snapfeed.iceberg.catalog.folder;

/** What the numbers in metadata files' names say about their order. */
public final class VersionNumbers {
  private VersionNumbers() {}

  /** False too if the two names are not numbered in the same way. */
  public static boolean isAfter(String location, String other) {
    return MetadataFile.at(location).outnumbers(MetadataFile.at(other));
  }
}
