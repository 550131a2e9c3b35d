package io.snapfeed.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileId;
import io.snapfeed.event.ListedFile;
import io.snapfeed.replay.files.LazyList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares a replayed state with another listing of the same snapshot, in any order. */
public final class ListingCheck implements Consumer<ListedFile> {
  private static final Comparator<FileId> ORDER =
      Comparator.<FileId, byte[]>comparing(id -> id.path().getBytes(UTF_8), Arrays::compareUnsigned)
          .thenComparing(FileId::contentOffset, Comparator.nullsFirst(Comparator.naturalOrder()));

  private final List<ContentFile> replayed;
  private final BitSet matched = new BitSet();
  private long unmatched;
  private @Nullable FileId firstUnmatched;

  public ListingCheck(ReplayedTable state) {
    this.replayed = state.files();
  }

  @Override
  public void accept(ListedFile file) {
    for (int i = matched.nextClearBit(firstIndexOf(file.id()));
        i < replayed.size() && replayed.get(i).id().equals(file.id());
        i = matched.nextClearBit(i + 1)) {
      if (ListedFile.of(replayed.get(i)).equals(file)) {
        matched.set(i);
        return;
      }
    }
    firstUnmatched = unmatched++ == 0 ? file.id() : firstUnmatched;
  }

  /** Once the whole listing is in, says how the two differ, if they do. */
  public Optional<String> difference() {
    StringJoiner text = new StringJoiner(" ");
    if (unmatched > 0) {
      text.add(
          "Files that the log lacks or describes otherwise: %s, such as %s."
              .formatted(unmatched, firstUnmatched));
    }
    if (matched.cardinality() < replayed.size()) {
      text.add(
          "Files that the table lacks or describes otherwise: %s, such as %s."
              .formatted(
                  replayed.size() - matched.cardinality(),
                  replayed.get(matched.nextClearBit(0)).id()));
    }
    return Optional.of(text.toString()).filter(found -> !found.isEmpty());
  }

  private int firstIndexOf(FileId id) {
    List<FileId> ids = new LazyList<>(replayed.size(), index -> replayed.get(index).id());
    return -1
        - Collections.binarySearch(
            ids, id, (listed, wanted) -> ORDER.compare(listed, wanted) < 0 ? -1 : 1);
  }
}
