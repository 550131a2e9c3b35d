package io.snapfeed.client;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.log.FileFold;
import io.snapfeed.log.FileMultiset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The live files of those followed branches of a table whose whole inventory the log has shown. */
final class BranchFiles {
  private final String table;
  private final Map<String, Branch> branches = new HashMap<>();

  /** A branch's files, and the snapshot that they are those of. */
  private record Branch(@Nullable Long snapshotId, FileMultiset files) {}

  BranchFiles(String table) {
    this.table = table;
  }

  BranchFiles copy() {
    BranchFiles copy = new BranchFiles(table);
    branches.forEach(
        (name, branch) ->
            copy.branches.put(name, new Branch(branch.snapshotId(), branch.files().copy())));
    return copy;
  }

  Optional<List<ContentFile>> of(String ref) {
    return Optional.ofNullable(branches.get(ref)).map(branch -> branch.files().list());
  }

  void apply(JoinedEvent joined) {
    Event event = joined.event();
    Envelope envelope = event.envelope();
    if (envelope.type() == EventType.TABLE_DISCOVERED
        || envelope.type() == EventType.TABLE_DROPPED) {
      branches.clear();
    }
    if (startsEmpty(event)) {
      branches.put(Ref.MAIN, new Branch(null, new FileMultiset()));
    }
    String ref = envelope.refName();
    if (ref == null || event.aborted()) {
      return;
    }
    Branch before = branches.remove(ref);
    if (FileFold.changesBranch(envelope)
        && FileFold.appliesTo(envelope, before == null ? null : before.snapshotId())) {
      FileMultiset files =
          FileFold.startsAfresh(envelope) ? new FileMultiset() : requireNonNull(before).files();
      FileFold.apply(joined.files(), (file, number) -> remove(file, number, files), files::add);
      branches.put(ref, new Branch(envelope.snapshotId(), files));
    }
  }

  private static boolean startsEmpty(Event event) {
    return event.envelope().type() == EventType.TABLE_DISCOVERED
        && event.details().refs().stream().noneMatch(ref -> ref.name().equals(Ref.MAIN));
  }

  private void remove(ContentFile file, long dataSequenceNumber, FileMultiset files) {
    if (!files.remove(file, dataSequenceNumber)) {
      throw new CorruptLogException(
          "The log of %s changes the file %s, which is not live. Run snapfeed verify."
              .formatted(table, file.id()));
    }
  }
}
