package io.snapfeed.wake;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides when hints become wake-ups. The first about a table is due at once; a flood becomes one
 * for each {@link #GAP_MS}, and its last hint is always followed by one. It has no clock or thread
 * of its own.
 */
final class WakeSchedule {
  static final long GAP_MS = 250;

  /** How long after an early hint the catalog's pointer is taken to have moved. */
  static final long SECOND_LOOK_MS = 1_500;

  static final int MAX_TABLES = 20_000;

  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private static final class Entry {
    private final String target;
    private long notBeforeMs;
    private boolean hinted;
    private final Deque<Long> secondLooksMs = new ArrayDeque<>(2);

    private Entry(String target, long nowMs) {
      this.target = target;
      this.notBeforeMs = nowMs;
    }
  }

  /** Returns false if the hint is dropped because too many tables are waiting. */
  synchronized boolean add(Hint hint, long nowMs) {
    if (entries.size() >= MAX_TABLES && !entries.containsKey(hint.subject())) {
      return false;
    }
    Entry entry =
        entries.computeIfAbsent(hint.subject(), subject -> new Entry(hint.target(), nowMs));
    entry.hinted = true;
    if (hint.early()) {
      // The earliest and the latest are kept: no commit waits for the flood to end, and none is
      // missed.
      if (entry.secondLooksMs.size() == 2) {
        entry.secondLooksMs.removeLast();
      }
      entry.secondLooksMs.addLast(nowMs + SECOND_LOOK_MS);
    }
    return true;
  }

  /** The targets to wake now. */
  synchronized List<String> takeDue(long nowMs) {
    List<String> due = new ArrayList<>();
    for (Iterator<Entry> all = entries.values().iterator(); all.hasNext(); ) {
      Entry entry = all.next();
      if (nowMs < entry.notBeforeMs) {
        continue;
      }
      if (entry.secondLooksMs.removeIf(atMs -> atMs <= nowMs) || entry.hinted) {
        entry.hinted = false;
        entry.notBeforeMs = nowMs + GAP_MS;
        due.add(entry.target);
      } else if (entry.secondLooksMs.isEmpty()) {
        all.remove();
      }
    }
    return due;
  }
}
