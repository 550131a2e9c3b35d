package io.snapfeed.restore;

import io.snapfeed.event.Content;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.manifest.TableTypes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The files of a point that go into the new table. Safe for use by many threads. */
final class KeptFiles {
  /** How many missing delete files are held in memory at once. */
  private static final int BATCH = 100_000;

  private final FoundFiles found;
  private final BitSet leftOut = new BitSet();
  private final Totals lost;

  /**
   * Leaves out what is missing, and every data file that a missing delete file may hide rows of.
   *
   * @param unread the entries that are no part of what queries saw
   */
  KeptFiles(FoundFiles found, IntStream unread, TableDescription table) {
    this.found = found;
    BitSet surplus = new BitSet();
    IntStream.concat(unread, found.all().filter(this::repeatsDeletes)).forEach(surplus::set);
    found.missing().forEach(leftOut::set);
    int[] deletes = found.missing().filter(i -> !found.isData(i)).toArray();
    for (int from = 0; from < deletes.length; from += BATCH) {
      DeleteIndex index =
          new DeleteIndex(
              Arrays.stream(deletes, from, Math.min(deletes.length, from + BATCH))
                  .mapToObj(found::logged)
                  .toList(),
              new TableTypes(table));
      data()
          .filter(i -> index.candidates(found.logged(i)).findAny().isPresent())
          .forEach(leftOut::set);
    }
    this.lost = found.totalsOf(leftOut.stream().filter(i -> !surplus.get(i)));
    leftOut.or(surplus);
  }

  FoundFiles found() {
    return found;
  }

  boolean has(int index) {
    return !leftOut.get(index);
  }

  IntStream all() {
    return found.all().filter(this::has);
  }

  IntStream data() {
    return all().filter(found::isData);
  }

  IntStream deletes(Content content) {
    return all().filter(i -> !found.isData(i) && found.logged(i).content() == content);
  }

  /** The data file that has this logged path, if it is kept. */
  OptionalInt dataAt(String path) {
    return found.withPath(path).filter(i -> found.isData(i) && has(i)).findFirst();
  }

  Totals totals() {
    return found.totalsOf(all());
  }

  /** What a whole table would have besides. */
  Totals lost() {
    return lost;
  }

  /** It would hide nothing more, and readers refuse a data file that has two vectors. */
  private boolean repeatsDeletes(int index) {
    return !found.isData(index)
        && found.hasPathOfPrevious(index)
        && found.logged(index).equals(found.logged(index - 1));
  }
}
