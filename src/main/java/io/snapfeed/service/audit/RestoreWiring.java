package io.snapfeed.service.audit;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.iceberg.catalog.library.NewCatalogEntry;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.restore.RestoreOptions;
import io.snapfeed.restore.RestoreProgress;
import io.snapfeed.restore.RestoreStorage;
import io.snapfeed.restore.Restorer;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Turns the settings into the parts of a restore. */
public final class RestoreWiring {
  /** A restore cannot back off and poll again, as the feed does. */
  private static final Map<String, String> RETRIES = Map.of("s3.retry.num-retries", "8");

  private RestoreWiring() {}

  /**
   * Logged files are read as the table's catalog says, and all else as {@code storage.*} says.
   * Where only one of the two is set, it serves for both.
   */
  public static Restorer restorer(
      Settings settings,
      String table,
      RestoreOptions options,
      Clock clock,
      RestoreProgress progress) {
    Map<String, String> general = CatalogKeys.respell(settings.family(TableSettings.STORAGE));
    Map<String, String> ofCatalog =
        TableSettings.catalogOf(table, settings).map(CatalogConfig::properties).orElse(Map.of());
    boolean catalogReachesStorage =
        Stream.of("s3.endpoint", "s3.access-key-id", "io-impl").anyMatch(ofCatalog::containsKey);
    long heap = MemoryBudget.pool().heapBytes();
    return new Restorer(
        options,
        new RestoreStorage(
            storage(catalogReachesStorage || general.isEmpty() ? ofCatalog : general),
            storage(general.isEmpty() ? ofCatalog : general)),
        new DecoderMemory(heap / 4, heap / 4, Path.of(System.getProperty("java.io.tmpdir"))),
        clock,
        progress);
  }

  /** Refuses a name that is in no catalog of the settings. It contacts nothing. */
  public static NewCatalogEntry catalogEntry(Settings settings, String name) {
    TableName parsed =
        TableName.parse(name)
            .filter(table -> !table.namespace().isEmpty() && !table.parts().contains(""))
            .orElseThrow(
                () ->
                    new UsageException(
                        "--register takes a catalog, a namespace and a name, such as"
                            + " lake.audit.orders_q1."));
    CatalogConfig catalog =
        TableSettings.catalogOf(name, settings)
            .orElseThrow(
                () ->
                    new UsageException(
                        "Cannot register %s: the settings have no catalog %s. Pass its catalog.%2$s.* settings with --config."
                            .formatted(name, parsed.catalog())));
    return new NewCatalogEntry(parsed, catalog);
  }

  private static Storage storage(Map<String, String> properties) {
    Map<String, String> patient = new HashMap<>(RETRIES);
    patient.putAll(properties);
    return new Storage(patient, List.of(), RequestMeter.NONE);
  }
}
