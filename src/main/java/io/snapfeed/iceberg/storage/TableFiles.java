package io.snapfeed.iceberg.storage;

import io.snapfeed.error.ActionRequiredException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.io.InputFile;

/** Opens the files that one table's metadata names. */
public final class TableFiles {
  private final Storage storage;
  private final String home;

  /** Where a named file may be, the likeliest place first. */
  private final Function<String, List<String>> places;

  private TableFiles(Storage storage, String home, Function<String, List<String>> places) {
    this.storage = storage;
    this.home = home;
    this.places = places;
  }

  /** Opens files where the metadata says they are. */
  public static TableFiles asWritten(Storage storage, String metadataLocation) {
    return new TableFiles(storage, metadataLocation, List::of);
  }

  /** Opens the files of the copy, and never the original's. */
  public static TableFiles copied(Storage storage, TableCopy copy) {
    return new TableFiles(storage, copy.folder(), copy::placesOf);
  }

  /** Refuses a local location that metadata in remote storage names. */
  public static void requireWithinReach(String home, String named) {
    if (!Locations.isLocal(home) && Locations.isLocal(named)) {
      throw new ActionRequiredException(
          "The table's metadata is in remote storage but names the local path "
              + named
              + ". The feed does not open such a path. Repair the table, or leave it out with"
              + " tables.exclude.");
    }
  }

  /** Where a file that the metadata names belongs. It makes no request. */
  public String resolve(String location) {
    return places.apply(location).get(0);
  }

  /** Opens a file as {@link Storage#open} does. */
  public InputStream open(String location) {
    return storage.open(find(location));
  }

  /** The same file, for reads that seek. Its length is the one in its manifest. */
  public RangedFile ranged(String location, long length) {
    return new RangedFile(storage, find(location), length);
  }

  /** The same file for Iceberg's library. */
  public InputFile inputFile(String location) {
    String found = find(location);
    return storage.io(found).newInputFile(found);
  }

  /** Only a file that has two possible places costs a request. */
  private String find(String location) {
    List<String> possible = places.apply(location);
    possible.forEach(place -> requireWithinReach(home, place));
    return possible.size() == 1
        ? possible.get(0)
        : possible.stream().filter(storage::exists).findFirst().orElse(possible.get(0));
  }
}
