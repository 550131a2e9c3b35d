package io.snapfeed.web;

import io.snapfeed.views.Caveats;
import io.snapfeed.views.NextName;
import io.snapfeed.views.Renames;
import io.snapfeed.views.Stay;
import io.snapfeed.views.TableRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's past is to be found, and where the last table that left its name went.
 *
 * @param names the present name, and then those that the table had before, newest first
 */
record PastNames(List<Name> names, @Nullable NextName renamedTo) {
  static final PastNames UNKNOWN = new PastNames(List.of(), null);

  /**
   * The table's records under one name.
   *
   * @param droppedSequence the drop that ends them; null for the present name
   * @param cut where retention has cut them, if it has
   */
  record Name(
      String table,
      long firstSequence,
      @Nullable Long droppedSequence,
      Caveats.@Nullable Cut cut) {}

  static PastNames of(TableRecord state, VisibleTables visible) {
    Renames renames = new Renames(visible.history());
    Stay present = renames.stayAt(state.table(), state.sequence());
    List<Name> names = new ArrayList<>();
    names.add(
        new Name(
            state.table(),
            present.renamedFrom() == null ? state.discoveredSequence() : present.firstSequence(),
            null,
            visible.history().caveats(state.table()).cut()));
    for (Stay stay : renames.before(present.renamedFrom())) {
      Caveats.Cut cut = visible.history().caveats(stay.table()).cut();
      if (visible.summary(stay.table()) == null) {
        cut = new Caveats.Cut(stay.lastSequence(), null);
      }
      names.add(
          new Name(
              stay.table(),
              stay.firstSequence(),
              stay.lastSequence(),
              cut != null && cut.sequence() >= stay.firstSequence() ? cut : null));
    }
    return new PastNames(
        names, visible.history().lastDeparture(state.table(), 0, state.sequence()).orElse(null));
  }
}
