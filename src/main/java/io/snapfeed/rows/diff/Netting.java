package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.memory.Spool;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.ObjLongConsumer;

/**
 * A signed multiset of {@link Grouped} entries, in which the two sides cancel. Past its budget it
 * sorts what it holds into a run on disk, and the runs cancel when they are merged. So what is left
 * is the same in any order and with any budget. For one thread.
 */
final class Netting implements AutoCloseable {
  private static final int RUN_MEMORY_BYTES = 128 << 10;

  private final Path scratch;
  private final long budgetBytes;
  private final int mergeWidth;
  private final Deque<Run> runs = new ArrayDeque<>();
  private Map<Entry, Entry> held = new HashMap<>();
  private long heldBytes;

  /** An entry and its hash, which is worth keeping while it is tried more than once. */
  static final class Entry extends ByteKey {
    private long count;

    Entry(byte[] bytes) {
      super(bytes);
    }
  }

  /** Sorted entries, each followed by its count. The level says how often they were merged. */
  private record Run(Spool entries, int level) {}

  Netting(Path scratch, long budgetBytes) {
    this.scratch = scratch;
    this.budgetBytes = budgetBytes;
    this.mergeWidth = (int) Math.max(8, Math.min(256, budgetBytes / RUN_MEMORY_BYTES));
  }

  void add(Entry entry, Side side) {
    Entry known = held.putIfAbsent(entry, entry);
    if (known != null) {
      count(known, side);
      return;
    }
    entry.count = side.sign;
    heldBytes += entry.heapBytes();
    if (heldBytes > budgetBytes) {
      spill();
    }
  }

  /** Adds the entry only if that cancels one of the other side's in memory, and says whether. */
  boolean cancel(Entry entry, Side side) {
    Entry known = held.get(entry);
    boolean cancels = known != null && Long.signum(known.count) != side.sign;
    if (cancels) {
      count(requireNonNull(known), side);
    }
    return cancels;
  }

  /** Whether it has spilled, or soon may. */
  boolean isCrowded() {
    return !runs.isEmpty() || heldBytes > budgetBytes / 2;
  }

  /** What has not cancelled. Nothing may be added afterwards. */
  Residue finish() {
    Residue residue = new Residue(scratch);
    try {
      if (runs.isEmpty()) {
        drainHeld(residue::add);
      } else {
        spill();
        merge(runs.size(), residue::add);
      }
      return residue;
    } catch (RuntimeException | Error e) {
      residue.close();
      throw e;
    }
  }

  @Override
  public void close() {
    runs.forEach(run -> run.entries().close());
  }

  private void count(Entry known, Side side) {
    known.count += side.sign;
    if (known.count == 0) {
      held.remove(known);
      heldBytes -= known.heapBytes();
    }
  }

  /** Merging only runs of one level writes each entry a logarithmic number of times. */
  private void spill() {
    drainHeld(newRun(0));
    for (int level = 0; runsAt(level) >= mergeWidth; level++) {
      merge(runsAt(level), newRun(level + 1));
    }
  }

  private int runsAt(int level) {
    return (int) runs.stream().filter(run -> run.level() == level).count();
  }

  /** The runs stay in the order of their levels, the lowest first. */
  private ObjLongConsumer<byte[]> newRun(int level) {
    Spool spool = new Spool(scratch, RUN_MEMORY_BYTES);
    List<Run> all = new ArrayList<>(runs);
    all.add(new Run(spool, level));
    all.sort(Comparator.comparingInt(Run::level));
    runs.clear();
    runs.addAll(all);
    return (entry, count) -> {
      spool.addRecord(entry);
      spool.reserve(Long.BYTES).putLong(count);
    };
  }

  private void drainHeld(ObjLongConsumer<byte[]> sink) {
    Entry[] sorted = held.keySet().toArray(Entry[]::new);
    held = new HashMap<>();
    heldBytes = 0;
    Arrays.sort(sorted);
    for (Entry entry : sorted) {
      sink.accept(entry.bytes, entry.count);
    }
  }

  /** Nets the first runs into the sink, and drops them. */
  private void merge(int count, ObjLongConsumer<byte[]> sink) {
    PriorityQueue<RunHead> heads =
        new PriorityQueue<>((one, other) -> Arrays.compareUnsigned(one.entry, other.entry));
    runs.stream().limit(count).forEach(run -> new RunHead(run.entries().reader()).advanceIn(heads));
    while (!heads.isEmpty()) {
      byte[] entry = heads.element().entry;
      long net = 0;
      while (!heads.isEmpty() && Arrays.equals(heads.element().entry, entry)) {
        RunHead head = heads.remove();
        net += head.count;
        head.advanceIn(heads);
      }
      if (net != 0) {
        sink.accept(entry, net);
      }
    }
    for (int left = count; left > 0; left--) {
      runs.removeFirst().entries().close();
    }
  }

  private static final class RunHead {
    private final Spool.Reader reader;
    private byte[] entry = {};
    private long count;

    RunHead(Spool.Reader reader) {
      this.reader = reader;
    }

    /** Joins the queue with its next entry, if it has one. */
    void advanceIn(PriorityQueue<RunHead> heads) {
      byte[] next = reader.nextRecord();
      if (next != null) {
        entry = next;
        count = reader.next(Long.BYTES).getLong();
        heads.add(this);
      }
    }
  }
}
