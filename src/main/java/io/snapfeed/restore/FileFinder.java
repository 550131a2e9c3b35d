package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.Locations;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for logged files. Safe for use by many threads.
 *
 * @param home the location of the source's metadata
 * @param resumed an unfinished copy, which may have files that the source has lost since
 */
record FileFinder(String home, PathMap map, RestoreStorage storage, @Nullable Destination resumed) {
  /**
   * What a search for one file came to.
   *
   * @param place an index into {@link #placesOf}
   * @param size of the file there, which may not be the logged one; {@link #ABSENT} if none is
   */
  record Finding(int place, long size) {
    static final long ABSENT = -1;
  }

  /** Where a file may be, the likeliest place first. */
  List<String> placesOf(String logged) {
    List<String> mapped = map.placesOf(logged);
    if (mapped.isEmpty() && Locations.isLocal(logged) && !Locations.isLocal(home)) {
      throw new ActionRequiredException(
          "The table is in remote storage but names the local path %s, which restore does not open. If the file belongs to the table, say where it is with --map-path."
              .formatted(logged));
    }
    List<String> places = mapped.isEmpty() ? List.of(logged) : mapped;
    return resumed == null
        ? places
        : Stream.concat(places.stream(), Stream.of(resumed.copyOf(logged))).toList();
  }

  /** Makes one request for each place, until one has the file with its logged size. */
  Finding find(ContentFile file) {
    List<String> places = placesOf(file.path());
    Finding nearest = new Finding(0, Finding.ABSENT);
    for (int i = 0; i < places.size(); i++) {
      OptionalLong size = storage.of(file.path(), places.get(i)).size(places.get(i));
      if (size.isPresent()) {
        nearest = new Finding(i, size.getAsLong());
        if (nearest.size() == file.sizeBytes()) {
          break;
        }
      }
    }
    return nearest;
  }
}
