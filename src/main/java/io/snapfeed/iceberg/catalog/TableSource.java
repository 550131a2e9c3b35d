package io.snapfeed.iceberg.catalog;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Somewhere that tables are found. Implementations are safe for use by many threads, connect on
 * first use rather than when they are made, put a timeout on every remote call, and fail with a
 * {@link io.snapfeed.error.SnapfeedException}.
 */
public interface TableSource extends AutoCloseable {

  /** The catalog's name or the location, for messages. */
  String name();

  /** Whether the settings include a table of this name, be it there or not. It makes no request. */
  boolean selects(String table);

  /**
   * The selected tables. A table that is missing here is not thereby dropped, and one that is here
   * may not exist.
   */
  Set<String> list();

  /**
   * What the last listing had to leave out, such as a namespace that may not be listed, each with
   * its remedy.
   */
  default List<String> omissions() {
    return List.of();
  }

  /**
   * Looks at one selected table.
   *
   * @param token from the last {@link Lookup.Found} that the caller has dealt with; null to get the
   *     metadata anyway
   */
  Lookup lookup(String table, @Nullable String token);

  /**
   * Reads a version of a table that has since been dropped or renamed, with the source's own access
   * to storage.
   *
   * @throws io.snapfeed.iceberg.storage.FileGoneException if that metadata file does not exist
   */
  Lookup.Found lookupFormer(String metadataLocation);

  /** Whether {@link #tokens} costs much less than a lookup of each table. */
  default boolean hasBulkTokens() {
    return false;
  }

  /**
   * The token that a lookup of each selected table would find now. A table that is missing here
   * gets its own lookup.
   */
  default Map<String, String> tokens() {
    return Map.of();
  }

  @Override
  void close();
}
