package io.snapfeed.restore;

import io.snapfeed.iceberg.storage.Storage;

/**
 * The two ways in which a restore reaches storage. They may be one and the same.
 *
 * @param source for files that are where the log says
 * @param elsewhere for mapped files, and for the new table
 */
public record RestoreStorage(Storage source, Storage elsewhere) implements AutoCloseable {
  Storage of(String logged, String place) {
    return place.equals(logged) ? source : elsewhere;
  }

  @Override
  public void close() {
    source.close();
    elsewhere.close();
  }
}
