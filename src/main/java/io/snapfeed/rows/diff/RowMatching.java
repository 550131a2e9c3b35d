package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowProjection;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Cancels the equal rows of two sides, and pairs the rest into changes: by key, or without one by
 * row id. The changes are in the order of those, or else of their rows.
 */
final class RowMatching {
  /** Rows that are read with their id end in it. */
  private static final int ROW_ID_BYTES = 1 + Long.BYTES;

  private static final int STEPS = RowStream.ROWS_PER_REPORT;

  private final @Nullable RowProjection key;
  private final boolean byRowId;
  private final Supplier<Netting> nettings;
  private final RowWriter buffer = new RowWriter();

  RowMatching(@Nullable RowProjection key, boolean byRowId, Supplier<Netting> nettings) {
    this.key = key;
    this.byRowId = byRowId;
    this.nettings = nettings;
  }

  /**
   * Reads both sides to their ends. {@link #change} makes a change of each pair of the result.
   *
   * @param onlyInOrder whether to give up, with an empty result, once rows that do not cancel at
   *     once are filling the memory
   */
  Optional<Residue> match(
      RowStream base, RowStream target, boolean onlyInOrder, Runnable progress) {
    try (Netting netting = nettings.get()) {
      Head removed = new Head(base, Side.BASE);
      Head added = new Head(target, Side.TARGET);
      while (removed.row != null || added.row != null) {
        int misses = merge(removed, added, netting);
        progress.run();
        if (onlyInOrder && misses > STEPS / 4 && netting.isCrowded()) {
          return Optional.empty();
        }
      }
      Residue residue = netting.finish();
      return Optional.of(byRowId ? regroupByRowId(residue) : residue);
    }
  }

  /** Whether the rows must be read with their ids. */
  boolean needsRowIds() {
    return byRowId;
  }

  RowChange change(Residue.Pair pair) {
    return RowChange.between(pair.base(), pair.target())
        .map(key == null && !byRowId ? Grouped::group : Grouped::rest);
  }

  /**
   * Files that were rewritten keep most rows in order, so equal heads are dropped without a look at
   * the netting. After an insert or a delete one side waits until the other has caught up.
   *
   * @return how many of its {@link #STEPS} cancelled nothing
   */
  private static int merge(Head base, Head target, Netting netting) {
    int misses = 0;
    for (int step = 0; step < STEPS && (base.row != null || target.row != null); step++) {
      if (Arrays.equals(base.row, target.row)) {
        step += base.rows.skipEqual(target.rows);
        base.advance();
        target.advance();
      } else if (!base.cancelIn(netting) && !target.cancelIn(netting)) {
        base.addTo(netting);
        target.addTo(netting);
        misses++;
      }
    }
    return misses;
  }

  /** So far only rows with equal ids have cancelled. Those that differ in nothing else do now. */
  private Residue regroupByRowId(Residue byRow) {
    try (byRow;
        Netting netting = nettings.get()) {
      for (Residue.Pair pair = byRow.next(); pair != null; pair = byRow.next()) {
        if (pair.base() == null) {
          netting.add(byRowId(requireNonNull(pair.target()), Side.TARGET), Side.TARGET);
        } else if (pair.target() == null) {
          netting.add(byRowId(pair.base(), Side.BASE), Side.BASE);
        }
      }
      return netting.finish();
    }
  }

  /** Rows without an id are grouped by side, and so never paired. */
  private Netting.Entry byRowId(byte[] entry, Side side) {
    RowReader rest = new RowReader(Grouped.rest(entry));
    long rowId = rest.readPresence() ? rest.readLong() : -1;
    buffer.writeLong(rowId >= 0 ? rowId : side.sign - 2L);
    return new Netting.Entry(Grouped.of(buffer.take(), Grouped.group(entry)));
  }

  private byte[] entryOf(byte[] row) {
    return key != null
        ? Grouped.of(key.apply(row, buffer), row)
        : Grouped.startingWith(row, row.length - (byRowId ? ROW_ID_BYTES : 0));
  }

  private final class Head {
    private final RowStream rows;
    private final Side side;
    private byte @Nullable [] row;
    private Netting.@Nullable Entry entry;

    Head(RowStream rows, Side side) {
      this.rows = rows;
      this.side = side;
      this.row = rows.next();
    }

    void advance() {
      row = rows.next();
      entry = null;
    }

    boolean cancelIn(Netting netting) {
      boolean cancelled = row != null && netting.cancel(entry(row), side);
      if (cancelled) {
        advance();
      }
      return cancelled;
    }

    void addTo(Netting netting) {
      if (row != null) {
        netting.add(entry(row), side);
        advance();
      }
    }

    private Netting.Entry entry(byte[] current) {
      if (entry == null) {
        entry = new Netting.Entry(entryOf(current));
      }
      return entry;
    }
  }
}
