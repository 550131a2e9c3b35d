package io.snapfeed.replay.files;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.resolve.FoldPlanner;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The live files while a log is folded: a multiset, since a faulty table may hold one file twice.
 * Additions and removals are only collected, and cancel out when they are sorted, which the answer
 * needs anyway. That takes less time and memory than a hash table.
 */
public final class Inventory {
  /** Fewer removals than this are not worth a sort before the end. */
  private static final int FEW_REMOVALS = 50_000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Removal(byte[] packed, long dataSequenceNumber, long recordSequence) {}

  private final FilePacker packer;
  private final List<Removal> removals = new ArrayList<>();
  private PackedList files = new PackedList();
  private Totals totals = Totals.ZERO;
  private @Nullable String fault;

  public Inventory(FilePacker packer) {
    this.packer = packer;
  }

  public void apply(FeedRecord record) {
    if (record.part().first() && FoldPlanner.startsAfresh(record.envelope())) {
      files = new PackedList();
      removals.clear();
      totals = Totals.ZERO;
      fault = null;
    }
    FileLists lists = record.files();
    for (ContentFile file : lists.removed()) {
      removals.add(new Removal(packer.pack(file), file.dataSequenceNumber(), record.sequence()));
    }
    for (ContentFile file : lists.updated()) {
      removals.add(
          new Removal(
              packer.pack(file),
              requireNonNullElse(file.previousDataSequenceNumber(), file.dataSequenceNumber()),
              record.sequence()));
      add(file);
    }
    lists.added().forEach(this::add);
    if (removals.size() > FEW_REMOVALS + files.size() / 8) {
      settle();
    }
  }

  void add(ContentFile file) {
    files.add(packer.pack(file));
    totals = totals.plus(Totals.of(file));
  }

  /** The files as they are now. Nothing may be applied afterwards. */
  public PackedFiles finish() {
    settle();
    return new PackedFiles(packer, files, totals);
  }

  /**
   * After {@link #finish}, a clause about the first removal of a file that was not live, if there
   * was one.
   */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  private void settle() {
    files.select(PathSort.order(files, packer));
    removals.sort(Comparator.comparing(Removal::packed, packer::compareIdentity));
    BitSet gone = new BitSet(files.size());
    for (Removal removal : removals) {
      int index = find(removal, gone);
      if (index >= 0) {
        gone.set(index);
        totals = totals.minus(Totals.of(packer.unpack(files.get(index))));
      } else if (fault == null) {
        fault =
            "record "
                + removal.recordSequence()
                + " removes "
                + packer.unpack(removal.packed()).id()
                + ", which is not live";
      }
    }
    removals.clear();
    gone.flip(0, files.size());
    files.select(gone.stream().toArray());
    files = files.compacted();
  }

  /**
   * Of the copies that are left, the oldest with the removal's sequence number, or else the oldest.
   */
  private int find(Removal removal, BitSet gone) {
    int oldest = -1;
    for (int i = gone.nextClearBit(packer.firstIndexOf(removal.packed(), files));
        i < files.size() && packer.compareIdentity(files.get(i), removal.packed()) == 0;
        i = gone.nextClearBit(i + 1)) {
      if (packer.unpack(files.get(i)).dataSequenceNumber() == removal.dataSequenceNumber()) {
        return i;
      }
      oldest = oldest < 0 ? i : oldest;
    }
    return oldest;
  }
}
