package io.snapfeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefFoldTest {
  private final Map<String, Long> refs = new HashMap<>(Map.of("main", 1L, "audit", 2L));

  @Test
  void anEventMovesCreatesOrRemovesOnlyItsOwnRef() {
    apply(event(EventType.SNAPSHOT_COMMITTED, "main", 3L, false));
    apply(event(EventType.REF_UPDATED, "new", 1L, false));
    apply(event(EventType.REF_UPDATED, "audit", null, false));

    assertThat(refs).isEqualTo(Map.of("main", 3L, "new", 1L));
  }

  @Test
  void aStagedSnapshotMovesNothing() {
    apply(event(EventType.SNAPSHOT_COMMITTED, null, 3L, false));

    assertThat(refs).isEqualTo(Map.of("main", 1L, "audit", 2L));
  }

  @ParameterizedTest
  @EnumSource
  void anAbortedEventMovesNothing(EventType type) {
    apply(event(type, "main", 3L, true, listed("other", 7)));

    assertThat(refs).isEqualTo(Map.of("main", 1L, "audit", 2L));
  }

  @ParameterizedTest
  @EnumSource(names = {"TABLE_DISCOVERED", "TABLE_BASELINE"})
  void aRefThatARestatementLeavesOutIsGone(EventType type) {
    apply(event(type, "main", 3L, false, listed("other", 7)));

    assertThat(refs).isEqualTo(Map.of("main", 3L, "other", 7L));
  }

  @Test
  void aDropEndsEveryRef() {
    apply(event(EventType.TABLE_DROPPED, "main", null, false));

    assertThat(refs).isEmpty();
  }

  @Test
  void aReaderCanKeepWhatItKnewOfARestatedRef() {
    RefFold.apply(
        event(EventType.TABLE_BASELINE, null, null, false, listed("audit", 7), listed("main", 8)),
        refs,
        ref -> refs.get(ref.name()),
        (ref, id) -> id);

    assertThat(refs).isEqualTo(Map.of("main", 1L, "audit", 2L));
  }

  private void apply(Event event) {
    RefFold.apply(event, refs, ref -> ref.snapshot().snapshotId(), (ref, id) -> id);
  }

  private static RefState listed(String name, long id) {
    return RefState.of(
        Ref.branch(name), new SnapshotPointer(id, null, "list", List.of()), false, null);
  }

  private static Event event(
      EventType type, String ref, Long id, boolean aborted, RefState... listed) {
    return new Event(
        Envelope.builder(type, null, "v1")
            .ref(ref == null ? null : Ref.branch(ref))
            .snapshotId(id)
            .build(),
        Details.NONE.withRefs(List.of(listed)),
        Tally.NONE,
        aborted,
        !aborted);
  }
}
