package io.snapfeed.client;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FileId;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Ref;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The live files of those followed branches of a table whose whole inventory the log has shown. */
final class BranchFiles {
  private final String table;
  private final Map<String, Branch> branches = new HashMap<>();

  /**
   * A faulty table may hold a file twice, so each identity has a list of copies. The lists are
   * never changed.
   */
  private record Branch(@Nullable Long snapshotId, Map<FileId, List<ContentFile>> files) {
    static Branch empty() {
      return new Branch(null, new LinkedHashMap<>());
    }
  }

  BranchFiles(String table) {
    this.table = table;
  }

  BranchFiles copy() {
    BranchFiles copy = new BranchFiles(table);
    branches.forEach(
        (name, branch) ->
            copy.branches.put(
                name, new Branch(branch.snapshotId(), new LinkedHashMap<>(branch.files()))));
    return copy;
  }

  Optional<List<ContentFile>> of(String ref) {
    return Optional.ofNullable(branches.get(ref))
        .map(branch -> branch.files().values().stream().flatMap(List::stream).toList());
  }

  void apply(JoinedEvent joined) {
    Event event = joined.event();
    Envelope envelope = event.envelope();
    if (envelope.type() == EventType.TABLE_DISCOVERED
        || envelope.type() == EventType.TABLE_DROPPED) {
      branches.clear();
    }
    if (startsEmpty(event)) {
      branches.put(Ref.MAIN, Branch.empty());
    }
    String ref = envelope.refName();
    if (ref == null || event.aborted()) {
      return;
    }
    Branch before = branches.remove(ref);
    if (envelope.reset() || envelope.baseSnapshotId() == null) {
      before = Branch.empty();
    } else if (before == null || !envelope.baseSnapshotId().equals(before.snapshotId())) {
      return;
    }
    if (envelope.followed()) {
      fold(joined.files(), before.files());
      branches.put(ref, new Branch(envelope.snapshotId(), before.files()));
    }
  }

  private static boolean startsEmpty(Event event) {
    return event.envelope().type() == EventType.TABLE_DISCOVERED
        && event.details().refs().stream().noneMatch(ref -> ref.name().equals(Ref.MAIN));
  }

  private void fold(FileLists lists, Map<FileId, List<ContentFile>> files) {
    lists.removed().forEach(file -> remove(file, file.dataSequenceNumber(), files));
    lists
        .updated()
        .forEach(
            file ->
                remove(
                    file,
                    requireNonNullElse(
                        file.previousDataSequenceNumber(), file.dataSequenceNumber()),
                    files));
    lists.updated().forEach(file -> add(file.withPreviousDataSequenceNumber(null), files));
    lists.added().forEach(file -> add(file, files));
  }

  private static void add(ContentFile file, Map<FileId, List<ContentFile>> files) {
    files.merge(
        file.id(),
        List.of(file),
        (copies, one) -> Stream.concat(copies.stream(), one.stream()).toList());
  }

  private void remove(
      ContentFile file, long dataSequenceNumber, Map<FileId, List<ContentFile>> files) {
    List<ContentFile> copies = files.get(file.id());
    if (copies == null) {
      throw new CorruptLogException(
          "The log of "
              + table
              + " changes the file "
              + file.id()
              + ", which is not live. Run snapfeed verify.");
    }
    if (copies.size() == 1) {
      files.remove(file.id());
      return;
    }
    List<ContentFile> rest = new ArrayList<>(copies);
    rest.remove(
        copies.stream()
            .filter(copy -> copy.dataSequenceNumber() == dataSequenceNumber)
            .findFirst()
            .orElse(copies.get(0)));
    files.put(file.id(), rest);
  }
}
