package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.concurrent.OrderedWork;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowProjection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The difference of two snapshots' rows. When it is made only manifests have been read. Its methods
 * throw {@link SideGoneException} if a file does not exist. For one thread, but for {@link
 * #progress}.
 */
public final class RowDifference implements AutoCloseable {
  /** Must change whenever the order of the changes does, so that no stored bookmark is misread. */
  private static final int ORDER_VERSION = 1;

  private static final int FILES_COMPARED_AT_ONCE = 4;
  private static final int FILES_PROBED_AT_ONCE = 16;

  private final RowDiffer differ;
  private final RowDiffer.Request request;
  private final FileChanges files;
  private final SideReader base;
  private final SideReader target;
  private final MemoryPool.Account listed;
  private final long bytes;
  private volatile double progress;

  RowDifference(
      RowDiffer differ,
      RowDiffer.Request request,
      FileChanges files,
      SideReader base,
      SideReader target,
      MemoryPool.Account listed) {
    this.differ = differ;
    this.request = request;
    this.files = files;
    this.base = base;
    this.target = target;
    this.listed = listed;
    this.bytes = files.bytes();
  }

  /** The size of the data files that may have to be read. */
  public long bytes() {
    return bytes;
  }

  /** How much of the reading that is under way is done, from 0 to 1. */
  public double progress() {
    return progress;
  }

  /**
   * Fails now, after {@link #settle}, if reading would find a file gone, when changes may have been
   * handed on already. It costs a request for each file that is not read before the first change
   * anyway.
   */
  public void requireFiles() {
    if (!files.removed.isEmpty() && !files.added.isEmpty()) {
      return;
    }
    Set<String> probed = new HashSet<>();
    SideReader side = files.removed.isEmpty() ? target : base;
    try (OrderedWork<ContentFile> probes =
        new OrderedWork<>(differ.helpers(), FILES_PROBED_AT_ONCE, present -> {})) {
      (side.side() == Side.BASE ? files.removed : files.added)
          .forEachFile(
              data ->
                  Stream.concat(
                          Stream.of(data),
                          side.deletesOf(data).stream().filter(file -> probed.add(file.path())))
                      .forEach(file -> probes.submit(() -> side.requireReadable(file))));
      probes.finish();
    }
  }

  /**
   * Applies the deletes that differ, and so settles what is read. It must be called once, before
   * {@link #read}.
   *
   * @return differs if a bookmark of an earlier read means something else now
   */
  public String settle(WorkBudget budget) {
    WorkBudget share = budget.dividedBy(FILES_COMPARED_AT_ONCE);
    Supplier<FileReads.@Nullable Read> inBase = files.keptInBase.reader();
    AtomicLong done = new AtomicLong();
    Consumer<KeptFile> sink =
        kept -> {
          kept.addTo(files.removed, files.added);
          progress = (double) done.incrementAndGet() / files.keptInTarget.count();
        };
    try (OrderedWork<KeptFile> work =
        new OrderedWork<>(differ.helpers(), FILES_COMPARED_AT_ONCE, sink)) {
      files.keptInTarget.forEachFile(
          after -> {
            ContentFile before = requireNonNull(inBase.get()).file();
            work.submit(
                () -> KeptFile.compare(before, after, base, target, request.mayRebind(), share));
          });
      work.finish();
    }
    return "%d-%x-%x".formatted(ORDER_VERSION, files.removed.checksum(), files.added.checksum());
  }

  /**
   * Whether both sides have rows and those are the same, by a sum of their hashes. It takes no
   * memory or disk in whatever order they are, so it is worth asking, after {@link #settle}, where
   * no change is expected.
   */
  public boolean cancelsOut(WorkBudget budget) {
    return !files.removed.isEmpty()
        && !files.added.isEmpty()
        && comparison(budget).areEqual(files.removed, files.added);
  }

  /** The changes from a bookmark on. Where both sides have rows, it reads them all first. */
  public ChangeStream read(WorkBudget budget, Bookmark from) {
    if (files.removed.isEmpty()) {
      return new OneSide(stream(target, files.added, from, budget), Side.TARGET);
    } else if (files.added.isEmpty()) {
      return new OneSide(stream(base, files.removed, from, budget), Side.BASE);
    }
    RowField key = request.key();
    boolean byRowId =
        key == null && request.target().types().description().tableFormatVersion() >= 3;
    RowMatching matching =
        new RowMatching(
            key == null ? null : new RowProjection(target.row(), key),
            byRowId,
            () -> differ.netting(budget));
    return new BothSides(
        matching, comparison(budget).match(files.removed, files.added, matching), from.row());
  }

  @Override
  public void close() {
    files.close();
    listed.close();
  }

  private RowStream stream(SideReader side, FileReads reads, Bookmark from, WorkBudget budget) {
    return new RowStream(
        side, side.row(), /* isByColumn= */ false, reads, from, budget, differ.helpers());
  }

  private SideComparison comparison(WorkBudget budget) {
    return new SideComparison(differ, base, target, budget, done -> progress = done);
  }

  private final class OneSide implements ChangeStream {
    private final RowStream rows;
    private final Side side;
    private long count;

    OneSide(RowStream rows, Side side) {
      this.rows = rows;
      this.side = side;
    }

    @Override
    public @Nullable RowChange next() {
      byte[] row = rows.next();
      if (row == null) {
        return null;
      } else if (++count % RowStream.ROWS_PER_REPORT == 0) {
        progress =
            (double) rows.bytesDone() / Math.max(1, files.removed.bytes() + files.added.bytes());
      }

      return side == Side.BASE ? RowChange.between(row, null) : RowChange.between(null, row);
    }

    @Override
    public Bookmark bookmark() {
      return rows.bookmark();
    }

    @Override
    public boolean resumesCheaply() {
      return files.keptInTarget.isEmpty();
    }

    @Override
    public void close() {
      rows.close();
    }
  }

  private static final class BothSides implements ChangeStream {
    private final RowMatching matching;
    private final Residue residue;
    private final long first;
    private long done;

    BothSides(RowMatching matching, Residue residue, long first) {
      this.matching = matching;
      this.residue = residue;
      this.first = first;
    }

    @Override
    public @Nullable RowChange next() {
      for (Residue.Pair pair = residue.next(); pair != null; pair = residue.next()) {
        if (done++ >= first) {
          return matching.change(pair);
        }
      }
      return null;
    }

    @Override
    public Bookmark bookmark() {
      return new Bookmark(0, Math.max(first, done));
    }

    @Override
    public boolean resumesCheaply() {
      return false;
    }

    @Override
    public void close() {
      residue.close();
    }
  }
}
