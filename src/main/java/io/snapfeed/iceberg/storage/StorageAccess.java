package io.snapfeed.iceberg.storage;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.StorageCredential;

/** The {@code FileIO} properties for a table's files, and the credentials for some prefixes. */
public record StorageAccess(Map<String, String> properties, List<StorageCredential> credentials) {

  /** The properties, overlaid with the credential whose prefix fits the location best. */
  Map<String, String> propertiesFor(String location) {
    Map<String, String> merged = new HashMap<>(properties);
    credentials.stream()
        .filter(credential -> canonical(location).startsWith(canonical(credential.prefix())))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()))
        .ifPresent(credential -> merged.putAll(credential.config()));
    return merged;
  }

  /** Hides the secrets. */
  @Override
  public String toString() {
    return "Access" + properties.keySet();
  }

  private static String canonical(String location) {
    return location.replaceFirst("^s3[an]:", "s3:");
  }
}
