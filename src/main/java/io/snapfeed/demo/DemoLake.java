package io.snapfeed.demo;

import io.snapfeed.iceberg.storage.SchemeFileIO;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/** Two tables in a catalog, and an endless round of the things that happen to real tables. */
public final class DemoLake implements AutoCloseable {
  private final Catalog catalog;
  private final List<Runnable> round;
  private final boolean isNew;
  private int next;

  /** Creates {@code shop.orders} and {@code shop.clicks}, unless they exist. */
  public DemoLake(String catalogName, Map<String, String> catalogProperties) {
    Map<String, String> properties = SchemeFileIO.chosenIn(catalogProperties, Map.of());
    this.catalog = CatalogUtil.buildIcebergCatalog(catalogName, properties, null);
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(Namespace.of("shop"))) {
      namespaces.createNamespace(Namespace.of("shop"));
    }
    Random random = new Random();
    Table orders = table("orders", DemoOrders.SCHEMA, DemoOrders.REGION, 2);
    Table clicks = table("clicks", DemoClicks.SCHEMA, DemoClicks.CHANNEL, 3);
    this.isNew = orders.currentSnapshot() == null;
    this.round =
        new DemoStory(new DemoOrders(orders, random), new DemoClicks(clicks, random)).round();
  }

  /** The properties of a JDBC catalog on SQLite, with its warehouse, in a folder that exists. */
  public static Map<String, String> onDisk(Path folder) {
    Path root = folder.toAbsolutePath().normalize();
    return Map.of(
        "type",
        "jdbc",
        "uri",
        "jdbc:sqlite:" + root.resolve("catalog.db"),
        "warehouse",
        root.resolve("warehouse").toString(),
        "jdbc.schema-version",
        "V1",
        "jdbc.busy_timeout",
        "30000");
  }

  /** Whether it had no history when it was opened. */
  public boolean isNew() {
    return isNew;
  }

  /** How many steps it takes to do everything once. */
  public int roundLength() {
    return round.size();
  }

  /** Makes the next commit. */
  public void step() {
    round.get(next).run();
    next = (next + 1) % round.size();
  }

  @Override
  public void close() throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }

  private Table table(String name, Schema schema, String partitionColumn, int formatVersion) {
    TableIdentifier identifier = TableIdentifier.of("shop", name);
    if (catalog.tableExists(identifier)) {
      return catalog.loadTable(identifier);
    }
    return catalog.createTable(
        identifier,
        schema,
        PartitionSpec.builderFor(schema).identity(partitionColumn).build(),
        Map.of("format-version", Integer.toString(formatVersion)));
  }
}
