package io.snapfeed.restore;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.files.LazyList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files of a point that are not there with their logged size.
 *
 * @param files made one by one on request, since there may be millions
 * @param partitions those that the files are in, such as {@code region=eu}, in order
 */
public record MissingFiles(List<MissingFile> files, Totals totals, List<String> partitions) {
  /**
   * One of them.
   *
   * @param foundBytes the size of what is at that location instead; null if nothing is
   */
  public record MissingFile(ContentFile logged, String location, @Nullable Long foundBytes) {}

  static MissingFiles among(FoundFiles found) {
    int[] indexes = found.missing().toArray();
    List<MissingFile> files =
        new LazyList<>(
            indexes.length,
            n -> {
              int index = indexes[n];
              return new MissingFile(
                  found.logged(index), found.found(index).path(), found.sizeFound(index));
            });
    return new MissingFiles(
        files,
        found.totalsOf(found.missing()),
        found
            .missing()
            .mapToObj(index -> found.logged(index).partition())
            .filter(partition -> !partition.isEmpty())
            .map(MissingFiles::text)
            .distinct()
            .sorted()
            .toList());
  }

  public boolean isEmpty() {
    return files.isEmpty();
  }

  private static String text(Map<String, @Nullable String> partition) {
    return partition.entrySet().stream().map(Object::toString).collect(Collectors.joining("/"));
  }
}
