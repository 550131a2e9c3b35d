package io.snapfeed.iceberg.catalog;

import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.Storage;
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
  record Found(String token, TableVersion version, TableFiles files) implements Lookup {
    /** Reads the version in a metadata file, whose location is its token. */
    public static Found read(String location, Storage storage, MetadataReader reader) {
      return new Found(
          location,
          reader.read(storage.open(location), location),
          TableFiles.asWritten(storage, location));
    }
  }
}
