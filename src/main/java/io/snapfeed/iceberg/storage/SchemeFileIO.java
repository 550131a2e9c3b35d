package io.snapfeed.iceberg.storage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Gives Iceberg's library the feed's choice of {@code FileIO} by scheme, in place of its own. */
public final class SchemeFileIO implements FileIO, SupportsStorageCredentials {
  /** Starts the keys that keep what the user set, or nothing, for a property that was replaced. */
  private static final String REPLACED = "snapfeed.replaced.";

  private Map<String, String> properties = Map.of();
  private List<StorageCredential> credentials = List.of();
  private transient @Nullable Storage storage;

  /**
   * A catalog's properties with this class as its {@code FileIO}, and with other replacements that
   * storage is not to see.
   */
  public static Map<String, String> chosenIn(
      Map<String, String> users, Map<String, String> forCatalogOnly) {
    Map<String, String> replacements = new HashMap<>(forCatalogOnly);
    replacements.put(CatalogProperties.FILE_IO_IMPL, SchemeFileIO.class.getName());
    Map<String, String> all = new HashMap<>(users);
    all.putAll(replacements);
    replacements.keySet().forEach(key -> all.put(REPLACED + key, users.getOrDefault(key, "")));
    return all;
  }

  @Override
  public void initialize(Map<String, String> given) {
    properties = new HashMap<>(given);
    PropertyUtil.propertiesWithPrefix(given, REPLACED)
        .forEach(
            (key, users) -> properties.compute(key, (same, own) -> users.isEmpty() ? null : users));
    // Storage would otherwise hand every file back to this class.
    properties.remove(CatalogProperties.FILE_IO_IMPL, SchemeFileIO.class.getName());
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public void setCredentials(List<StorageCredential> vended) {
    credentials = List.copyOf(vended);
  }

  @Override
  public List<StorageCredential> credentials() {
    return credentials;
  }

  @Override
  public InputFile newInputFile(String location) {
    InputFile file = storage().io(location).newInputFile(location);
    MetadataLoad.beforeReading(file);
    return file;
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return storage().io(location).newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    storage().io(location).deleteFile(location);
  }

  @Override
  public synchronized void close() {
    if (storage != null) {
      storage.close();
    }
  }

  private synchronized Storage storage() {
    if (storage == null) {
      storage = new Storage(properties, credentials, RequestMeter.NONE);
    }
    return storage;
  }
}
