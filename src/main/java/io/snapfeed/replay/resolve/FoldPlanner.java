package io.snapfeed.replay.resolve;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableSchema;
import io.snapfeed.log.FileFold;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out, for each snapshot that a table's events mention, which events to fold to get its
 * files. Every event with file lists leads from its base to its snapshot, whichever ref it moved.
 * One planner is for one table, under whatever names.
 */
final class FoldPlanner {
  /** One snapshot. Two that share an id are told apart by their manifest lists. */
  static final class Node {
    private final long id;
    private final List<Edge> waiting = new ArrayList<>(0);
    private @Nullable String manifestList;
    private @Nullable SnapshotInfo snapshot;
    private @Nullable Long repeatedFiles;
    private @Nullable Recipe recipe;

    private Node(long id) {
      this.id = id;
    }

    long id() {
      return id;
    }

    @Nullable SnapshotInfo snapshot() {
      return snapshot;
    }

    /** As in {@link RestoreHints}. */
    @Nullable Long repeatedFiles() {
      return repeatedFiles;
    }

    private @Nullable Integer schemaId() {
      return snapshot == null ? null : snapshot.schemaId();
    }

    boolean isReplayable() {
      return recipe != null;
    }

    /** The events whose lists, folded in this order, give the snapshot's files. */
    List<LoggedEvent> recipe() {
      Deque<LoggedEvent> events = new ArrayDeque<>();
      for (Recipe step = recipe; step != null; step = step.base) {
        events.push(step.last);
      }
      return List.copyOf(events);
    }
  }

  private record Edge(LoggedEvent event, Node target) {}

  private static final class Recipe {
    private final LoggedEvent last;
    private final @Nullable Recipe base;
    private final long cost;

    Recipe(LoggedEvent last, @Nullable Recipe base) {
      this.last = last;
      this.base = base;
      this.cost = 1 + last.event().tally().counts().files() + (base == null ? 0 : base.cost);
    }
  }

  private final Map<Long, Node> byId = new HashMap<>();
  private final Map<String, Node> byRef = new HashMap<>();
  private final Map<Integer, TableSchema> schemas = new HashMap<>();

  /** Takes the next event, and returns the snapshot that it leads to. */
  @Nullable Node add(LoggedEvent event) {
    if (event.event().aborted()) {
      return null;
    }
    Envelope envelope = event.envelope();
    Details details = event.details();
    learnSchemas(details);
    // The base comes first, since the event may give its id to another snapshot.
    Node base = base(envelope);
    SnapshotInfo snapshot = details.snapshot();
    Long id = envelope.snapshotId();
    Node target = id == null ? null : node(id, snapshot == null ? null : snapshot.manifestList());
    if (target != null && snapshot != null) {
      target.snapshot = snapshot;
      RestoreHints hints = details.restoreHints();
      if (hints != null && hints.repeatedFiles() != null) {
        target.repeatedFiles = hints.repeatedFiles();
      }
    }
    RefFold.apply(event.event(), byRef, this::restated, (ref, movedTo) -> target);
    if (target != null && FileFold.listsFiles(envelope)) {
      link(new Edge(event, target), base);
    }
    return target;
  }

  /** For when events were missed, which may have moved any ref. */
  void forgetRefs() {
    byRef.clear();
  }

  @Nullable Node at(String ref) {
    return byRef.get(ref);
  }

  @Nullable TableSchema schemaOf(Node node) {
    return node.schemaId() == null ? null : schemas.get(node.schemaId());
  }

  /** Whether the snapshot names a schema that these events do not hold. */
  boolean lacksSchemaOf(Node node) {
    return node.schemaId() != null && schemaOf(node) == null;
  }

  private void learnSchemas(Details details) {
    if (details.metadata() != null) {
      schemas.put(details.metadata().schema().schemaId(), details.metadata().schema());
    }
    if (details.snapshot() != null && details.snapshot().schema() != null) {
      schemas.put(details.snapshot().schema().schemaId(), details.snapshot().schema());
    }
  }

  private @Nullable Node base(Envelope envelope) {
    if (FileFold.startsAfresh(envelope)) {
      return null;
    }
    long id = requireNonNull(envelope.baseSnapshotId());
    Node stoodAt = envelope.followed() ? byRef.get(envelope.refName()) : null;
    return stoodAt != null && stoodAt.id == id ? stoodAt : node(id, null);
  }

  /** A ref that has not moved keeps its snapshot, though a newer one may have taken the id. */
  private Node restated(RefState ref) {
    SnapshotPointer pointer = ref.snapshot();
    Node stoodAt = byRef.get(ref.name());
    return stoodAt != null
            && stoodAt.id == pointer.snapshotId()
            && Objects.equals(stoodAt.manifestList, pointer.manifestList())
        ? stoodAt
        : node(pointer.snapshotId(), pointer.manifestList());
  }

  private Node node(long id, @Nullable String manifestList) {
    Node node = byId.get(id);
    if (node == null
        || (manifestList != null
            && node.manifestList != null
            && !manifestList.equals(node.manifestList))) {
      node = new Node(id);
      byId.put(id, node);
    }
    if (manifestList != null) {
      node.manifestList = manifestList;
    }
    return node;
  }

  private static void link(Edge edge, @Nullable Node base) {
    if (base != null && base.recipe == null) {
      // A later event, such as a rollback, may still bring the base's files.
      base.waiting.add(edge);
      return;
    }
    offer(edge, base == null ? null : base.recipe);
    Deque<Node> solved = new ArrayDeque<>(List.of(edge.target()));
    for (Node node = solved.poll(); node != null; node = solved.poll()) {
      for (Edge next : node.waiting) {
        offer(next, node.recipe);
        solved.add(next.target());
      }
      node.waiting.clear();
    }
  }

  /** A whole inventory always wins: it is never longer, and only it has old files' new row ids. */
  private static void offer(Edge edge, @Nullable Recipe base) {
    Recipe offered = new Recipe(edge.event(), base);
    Recipe held = edge.target().recipe;
    if (held == null || base == null || offered.cost < held.cost) {
      edge.target().recipe = offered;
    }
  }
}
