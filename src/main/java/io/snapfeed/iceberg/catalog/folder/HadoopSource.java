package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Hadoop catalog, read without Hadoop: the warehouse's folders name namespaces and tables. */
public final class HadoopSource extends FolderSource {
  private final String name;

  public HadoopSource(CatalogConfig config, Storage storage, SourceContext context) {
    super(Locations.normalize(config.require("warehouse")), storage, context);
    this.name = config.name();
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
      for (String folder : tableFolders()) {
        if (!folder.equals(root)) {
          List<String> steps = List.of(folder.substring(root.length() + 1).split("/", -1));
          int last = steps.size() - 1;
          tables.add(new TableName(name, steps.subList(0, last), steps.get(last)).toString());
        }
      }
      tables.removeIf(table -> !selection.selects(table));
    }
    return tables;
  }

  @Override
  public Lookup lookup(String table, @Nullable String token) {
    return folderOf(root, TableName.parse(table).orElseThrow())
        .map(folder -> lookupFolder(folder, token))
        .orElse(Lookup.Nothing.NOT_FOUND);
  }
}
