package io.snapfeed.log;

import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How events move a table's branches and tags. Each reader chooses what it keeps of a ref. */
public final class RefFold {
  private RefFold() {}

  /** Whether the event says where every ref stands, so that any it leaves out is gone. */
  public static boolean restatesAll(EventType type) {
    return type == EventType.TABLE_DISCOVERED
        || type == EventType.TABLE_BASELINE
        || type == EventType.TABLE_DROPPED;
  }

  /**
   * Applies an event to the refs, by name. An aborted event moves nothing.
   *
   * @param restated what to keep of a ref that the event lists. The map is not changed yet when it
   *     is asked
   * @param moved what to keep of the event's own ref at its new snapshot id; null for nothing
   */
  public static <T> void apply(
      Event event,
      Map<String, T> refs,
      Function<RefState, T> restated,
      BiFunction<Ref, Long, @Nullable T> moved) {
    if (event.aborted()) {
      return;
    }
    if (restatesAll(event.envelope().type())) {
      Map<String, T> listed = new HashMap<>();
      event.details().refs().forEach(ref -> listed.put(ref.name(), restated.apply(ref)));
      refs.clear();
      refs.putAll(listed);
    }
    Ref ref = event.envelope().ref();
    Long snapshotId = event.envelope().snapshotId();
    if (ref != null) {
      refs.compute(
          ref.name(), (name, old) -> snapshotId == null ? null : moved.apply(ref, snapshotId));
    }
  }
}
