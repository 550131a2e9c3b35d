package io.snapfeed.iceberg.catalog.pointer;

import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.Storage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables of a catalog that stores pointers. A table's token is its metadata location. */
public record PointerSource(
    String name, PointerCatalog catalog, Storage storage, SourceContext context)
    implements TableSource {

  @Override
  public boolean selects(String table) {
    return context.selection().selects(name, table);
  }

  @Override
  public Set<String> list() {
    Set<String> tables = new HashSet<>(context.selection().exactNames(name));
    if (hasGlobs()) {
      catalog.tables().stream()
          .map(TableName::toString)
          .filter(context.selection()::selects)
          .forEach(tables::add);
    }
    return tables;
  }

  @Override
  public List<String> omissions() {
    return catalog.omissions();
  }

  @Override
  public boolean hasBulkTokens() {
    return catalog.hasBulkPointers() && hasGlobs();
  }

  @Override
  public Map<String, String> tokens() {
    Map<String, String> tokens = new HashMap<>();
    if (hasBulkTokens()) {
      catalog.pointers().forEach((table, location) -> tokens.put(table.toString(), location));
      tokens.keySet().removeIf(table -> !context.selection().selects(table));
    }
    return tokens;
  }

  @Override
  public Lookup lookup(String table, @Nullable String token) {
    Optional<String> pointer = catalog.pointer(TableName.parse(table).orElseThrow());
    if (pointer.isEmpty()) {
      return Lookup.Nothing.NOT_FOUND;
    }
    String location = pointer.get();
    if (location.equals(token)) {
      return Lookup.Nothing.UNCHANGED;
    }
    return lookupFormer(location);
  }

  @Override
  public Lookup.Found lookupFormer(String location) {
    return Lookup.Found.read(location, storage, context.metadata());
  }

  @Override
  public void close() {
    catalog.close();
    storage.close();
  }

  private boolean hasGlobs() {
    return !context.selection().roots(name).isEmpty();
  }
}
