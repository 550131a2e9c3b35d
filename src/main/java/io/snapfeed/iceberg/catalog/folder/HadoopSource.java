package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Hadoop catalog, read without Hadoop: a warehouse whose folders name the namespaces and tables.
 */
public final class HadoopSource implements TableSource {
  private final String name;
  private final String root;
  private final Storage storage;
  private final Selection selection;
  private final Warehouse warehouse;

  public HadoopSource(CatalogConfig config, Storage storage, SourceContext context) {
    this.name = config.name();
    this.root = Locations.normalize(config.require("warehouse"));
    this.storage = storage;
    this.selection = context.selection();
    this.warehouse = new Warehouse(root, storage, context.metadata());
  }

  /** The folder of a table. Empty for a name that would lead out of the warehouse. */
  public static Optional<String> folderOf(String warehouse, TableName table) {
    List<String> steps = table.parts().subList(1, table.parts().size());
    return steps.stream().anyMatch(step -> step.matches("\\.{0,2}") || step.contains("/"))
        ? Optional.empty()
        : Optional.of(warehouse + "/" + String.join("/", steps));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean selects(String table) {
    return selection.selects(name, table);
  }

  @Override
  public Set<String> list() {
    Set<String> tables = new HashSet<>(selection.exactNames(name));
    if (!selection.roots(name).isEmpty()) {
      warehouse.tableFolders().stream()
          .filter(folder -> !folder.equals(root))
          .map(folder -> List.of(folder.substring(root.length() + 1).split("/", -1)))
          .map(
              steps ->
                  new TableName(
                          name, steps.subList(0, steps.size() - 1), steps.get(steps.size() - 1))
                      .toString())
          .filter(selection::selects)
          .forEach(tables::add);
    }
    return tables;
  }

  @Override
  public List<String> omissions() {
    return warehouse.omissions();
  }

  @Override
  public Lookup lookup(String table, @Nullable String token) {
    return folderOf(root, TableName.parse(table).orElseThrow())
        .map(folder -> warehouse.lookup(folder, token))
        .orElse(Lookup.Nothing.NOT_FOUND);
  }

  @Override
  public void close() {
    storage.close();
  }
}
