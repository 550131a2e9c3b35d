package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables at or under a location, each named by its folder. A metadata file as the location pins
 * that version.
 */
public final class LocationSource implements TableSource {
  private final String root;
  private final @Nullable String pinnedFile;
  private final Storage storage;
  private final Selection selection;
  private final Warehouse warehouse;

  public LocationSource(String location, Storage storage, SourceContext context) {
    this.root = Locations.tableFolder(location);
    this.pinnedFile = Locations.isMetadataFile(location) ? location : null;
    this.storage = storage;
    this.selection = context.selection();
    this.warehouse = new Warehouse(root, storage, context.metadata());
  }

  @Override
  public String name() {
    return root;
  }

  @Override
  public boolean selects(String table) {
    return (table.equals(root) || (pinnedFile == null && table.startsWith(root + "/")))
        && !selection.excludes(table);
  }

  @Override
  public Set<String> list() {
    return (pinnedFile == null ? warehouse.tableFolders() : Set.of(root))
        .stream().filter(this::selects).collect(Collectors.toSet());
  }

  @Override
  public List<String> omissions() {
    return warehouse.omissions();
  }

  @Override
  public Lookup lookup(String table, @Nullable String token) {
    if (pinnedFile == null) {
      return warehouse.lookup(table, token);
    }
    return pinnedFile.equals(token)
        ? Lookup.Nothing.UNCHANGED
        : warehouse.read(pinnedFile, pinnedFile);
  }

  @Override
  public void close() {
    storage.close();
  }
}
