package io.snapfeed.iceberg.catalog;

import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.TableFiles;

/** What a source says of one table. */
public sealed interface Lookup {

  /** The answers that carry no metadata. */
  enum Nothing implements Lookup {
    UNCHANGED,
    /** Definitely no such table. A timeout, a denial or a proxy's answer is a failure instead. */
    NOT_FOUND
  }

  /** The table's current version, and the way to its other files. */
  record Found(String token, TableVersion version, TableFiles files) implements Lookup {}
}
