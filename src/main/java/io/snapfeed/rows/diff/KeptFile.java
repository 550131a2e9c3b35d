package io.snapfeed.rows.diff;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DeleteIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that a data file shows on one side only, although it is live on both.
 *
 * @param hidden the positions that only the target hides; null if all its rows may differ
 * @param shown the positions that only the base hides; null likewise
 */
record KeptFile(
    ContentFile inBase,
    ContentFile inTarget,
    @Nullable RoaringBitmap hidden,
    @Nullable RoaringBitmap shown) {
  /** The deletes that both sides have are applied only to the rows where the others differ. */
  static KeptFile compare(
      ContentFile inBase,
      ContentFile inTarget,
      SideReader base,
      SideReader target,
      boolean mayRebind,
      WorkBudget budget) {
    if (mayRebind && !base.sourcesOf(inBase, budget).equals(target.sourcesOf(inTarget, budget))) {
      return new KeptFile(inBase, inTarget, null, null);
    }
    List<ContentFile> before = base.deletesOf(inBase);
    List<ContentFile> after = target.deletesOf(inTarget);
    List<ContentFile> onlyAfter = DeleteIndex.minus(after, before);
    RoaringBitmap byTarget = target.hidden(inTarget, onlyAfter, null, budget);
    RoaringBitmap byBase = base.hidden(inBase, DeleteIndex.minus(before, after), null, budget);
    RoaringBitmap differing = RoaringBitmap.xor(byBase, byTarget);
    if (!differing.isEmpty()) {
      differing.andNot(
          target.hidden(inTarget, DeleteIndex.minus(after, onlyAfter), differing, budget));
    }
    return new KeptFile(
        inBase,
        inTarget,
        RoaringBitmap.and(differing, byTarget),
        RoaringBitmap.and(differing, byBase));
  }

  void addTo(FileReads removed, FileReads added) {
    if (hidden == null || shown == null) {
      removed.add(inBase);
      added.add(inTarget);
    } else {
      removed.add(inBase, hidden, /* isKept= */ true);
      added.add(inTarget, shown, /* isKept= */ true);
    }
  }
}
