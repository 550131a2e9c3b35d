package io.snapfeed.iceberg.catalog.library;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.glue.GlueCredentials;
import io.snapfeed.iceberg.storage.SchemeFileIO;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Opens catalogs with Iceberg's own clients, on the feed's choice of {@code FileIO}. */
public final class LibraryCatalogs {
  static final String INIT_JDBC_TABLES = "jdbc.init-catalog-tables";

  private LibraryCatalogs() {}

  public static boolean isInstalled(String className) {
    return LibraryCatalogs.class
            .getClassLoader()
            .getResource(className.replace('.', '/') + ".class")
        != null;
  }

  public static TableIdentifier identifier(TableName table) {
    return TableIdentifier.of(namespace(table.namespace()), table.name());
  }

  public static Namespace namespace(List<String> levels) {
    return Namespace.of(levels.toArray(String[]::new));
  }

  static void requireClass(CatalogConfig config) {
    if (!isInstalled(config.implementation())) {
      throw new UsageException(
          String.format(
              "Cannot use catalog %s: there is no class %s. Put its jars in the plugins folder, or"
                  + " in the folder that SNAPFEED_PLUGINS names.",
              config.name(), config.implementation()));
    }
  }

  static Catalog open(CatalogConfig config) {
    Map<String, String> forCatalogOnly = new HashMap<>();
    Map<String, String> defaults = new HashMap<>();
    if (config.type().equals("glue")) {
      forCatalogOnly.putAll(GlueCredentials.forLibrary(config));
      config
          .find("glue.region")
          .ifPresent(region -> forCatalogOnly.put(AwsClientProperties.CLIENT_REGION, region));
      // Glue takes names, such as those with a hyphen, that the library would say do not exist.
      defaults.put(AwsProperties.GLUE_CATALOG_SKIP_NAME_VALIDATION, "true");
    } else if (config.type().equals("jdbc")) {
      defaults.put(INIT_JDBC_TABLES, "false");
      // The library insists on a warehouse, but only new tables use it.
      defaults.put(CatalogProperties.WAREHOUSE_LOCATION, "unused");
    }
    Map<String, String> properties = SchemeFileIO.chosenIn(config.properties(), forCatalogOnly);
    defaults.forEach(properties::putIfAbsent);
    String prefix = "Cannot open catalog " + config.name() + ": ";
    try {
      return CatalogUtil.loadCatalog(
          config.implementation(), config.storedName(), properties, null);
    } catch (IllegalArgumentException | LinkageError e) {
      throw new ActionRequiredException(
          prefix
              + SnapfeedException.rootMessage(e)
              + ". Check its settings, and that the plugins folder has every jar that it needs.",
          e);
    } catch (RuntimeException e) {
      throw new RetryLaterException(prefix + SnapfeedException.rootMessage(e), e);
    }
  }
}
