package io.snapfeed.web;

import io.snapfeed.event.TableSchema;
import io.snapfeed.replay.ResolvedPoint;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a point turned out to be, as the API shows it. */
record PointView(
    @Nullable String ref,
    @Nullable Long snapshotId,
    long sequence,
    long changedAtMs,
    @Nullable String tableUuid,
    String metadataLocation,
    @Nullable TableSchema schema,
    List<String> notes) {

  /**
   * Clients ask for a point again by its ref and sequence, or without a ref by its snapshot. A
   * sequence of an earlier name would lead them to another point.
   */
  static PointView of(String table, ResolvedPoint position, List<String> moreNotes) {
    boolean bySnapshot = !position.table().equals(table) && position.snapshotId() != null;
    return new PointView(
        bySnapshot ? null : position.ref(),
        position.snapshotId(),
        bySnapshot ? position.sequence() : AskedPoint.pin(table, position),
        position.changedAtMs(),
        position.tableUuid(),
        position.metadataLocation(),
        position.schema(),
        Stream.concat(position.notes().stream(), moreNotes.stream()).toList());
  }
}
