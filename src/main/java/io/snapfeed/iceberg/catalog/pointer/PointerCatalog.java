package io.snapfeed.iceberg.catalog.pointer;

import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.TableSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A catalog that stores only where each table's current metadata file is. The obligations are those
 * of {@link TableSource}.
 */
public interface PointerCatalog extends AutoCloseable {

  /**
   * The metadata location of every Iceberg table that may be selected. Views and other kinds of
   * table are left out.
   */
  Map<TableName, String> pointers();

  /** False if each pointer costs a request, so that {@link #pointers} gives none. */
  default boolean hasBulkPointers() {
    return true;
  }

  default Set<TableName> tables() {
    return pointers().keySet();
  }

  /** See {@link TableSource#omissions}. */
  default List<String> omissions() {
    return List.of();
  }

  /** Empty only if the catalog says definitely that there is no such Iceberg table. */
  Optional<String> pointer(TableName table);

  @Override
  void close();
}
