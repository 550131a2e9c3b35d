package io.snapfeed.replay.files;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Totals;
import io.snapfeed.log.FileFold;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The live files while a log is folded by the rules of {@link FileFold}. Additions and removals are
 * only collected, and cancel out when they are sorted, which the answer needs anyway. That takes
 * less time and memory than a hash table.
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
    apply(record, UnaryOperator.identity());
  }

  /** The same, with a change to each file that becomes live. */
  public void apply(FeedRecord record, UnaryOperator<ContentFile> change) {
    if (record.part().first() && FileFold.startsAfresh(record.envelope())) {
      files = new PackedList();
      removals.clear();
      totals = Totals.ZERO;
      fault = null;
    }
    FileFold.apply(
        record.files(),
        (file, number) -> removals.add(new Removal(packer.pack(file), number, record.sequence())),
        file -> add(change.apply(file)));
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
    // The searches mostly wait for memory, which cores do side by side.
    int[] firsts =
        removals.parallelStream()
            .mapToInt(removal -> packer.firstIndexOf(removal.packed(), files))
            .toArray();
    for (int i = 0; i < firsts.length; i++) {
      Removal removal = removals.get(i);
      OptionalInt copy = copyToRemove(removal, firsts[i], gone);
      if (copy.isPresent()) {
        gone.set(copy.getAsInt());
        totals = totals.minus(Totals.of(packer.unpack(files.get(copy.getAsInt()))));
      } else if (fault == null) {
        fault =
            "record %s removes %s, which is not live"
                .formatted(removal.recordSequence(), packer.unpack(removal.packed()).id());
      }
    }
    removals.clear();
    gone.flip(0, files.size());
    files.select(gone.stream().toArray());
    files = files.compacted();
  }

  private OptionalInt copyToRemove(Removal removal, int first, BitSet gone) {
    IntStream copies =
        IntStream.iterate(
            gone.nextClearBit(first),
            i -> i < files.size() && packer.compareIdentity(files.get(i), removal.packed()) == 0,
            i -> gone.nextClearBit(i + 1));
    return FileFold.copyToRemove(
        copies,
        i -> packer.unpack(files.get(i)).dataSequenceNumber(),
        removal.dataSequenceNumber());
  }
}
