package io.snapfeed.iceberg.catalog;

import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.folder.HadoopSource;
import io.snapfeed.iceberg.catalog.folder.LocationSource;
import io.snapfeed.iceberg.catalog.glue.GlueMetastore;
import io.snapfeed.iceberg.catalog.hive.HiveMetastore;
import io.snapfeed.iceberg.catalog.jdbc.JdbcPointers;
import io.snapfeed.iceberg.catalog.library.PluginPointers;
import io.snapfeed.iceberg.catalog.pointer.PointerCatalog;
import io.snapfeed.iceberg.catalog.pointer.PointerSource;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import io.snapfeed.iceberg.catalog.rest.RestSource;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import java.util.List;
import java.util.Map;

/** Makes the source that a catalog's settings or a location describe. Nothing is contacted yet. */
public final class Sources {
  private Sources() {}

  public static TableSource of(CatalogConfig config, SourceContext context) {
    return switch (config.type()) {
      case "rest" -> new RestSource(config, context);
      case "hadoop" -> new HadoopSource(config, storage(config.properties(), context), context);
      default ->
          new PointerSource(
              config.name(),
              pointers(config, context.selection(), context.meter()),
              storage(config.properties(), context),
              context);
    };
  }

  /** The tables at or under a location, as a user typed it. */
  public static TableSource at(
      String location, Map<String, String> storageProperties, SourceContext context) {
    return new LocationSource(
        Locations.normalize(location),
        storage(CatalogKeys.respell(storageProperties), context),
        context);
  }

  public static PointerCatalog pointers(
      CatalogConfig config, Selection selection, RequestMeter meter) {
    String kind = config.type().isEmpty() ? "without a type" : "of type '" + config.type() + "'";
    RequestGate gate = new RequestGate(config, meter);
    return switch (config.type()) {
      case "jdbc" -> new JdbcPointers(config, gate);
      case "glue" -> new GlueMetastore(config, gate, selection);
      case "hive" -> new HiveMetastore(config, gate, selection);
      case "custom", "nessie", "bigquery" -> new PluginPointers(config, gate, selection);
      default ->
          throw new UsageException(
              ("Cannot use catalog %1$s %2$s. Set catalog.%1$s.type to rest, jdbc, glue, hive or"
                      + " hadoop, or name a plug-in's class in catalog.%1$s.catalog-impl.")
                  .formatted(config.name(), kind));
    };
  }

  private static Storage storage(Map<String, String> properties, SourceContext context) {
    return new Storage(properties, List.of(), context.meter());
  }
}
