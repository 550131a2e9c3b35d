package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import io.snapfeed.history.SnapshotExpiry;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.rows.diff.Bookmark;
import io.snapfeed.rows.layout.RowLayout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that the stage keeps of a table. Each component is stored as JSON under its own key, so that
 * a commit rewrites no schema. None grows with the table's files or rows.
 *
 * @param description the log's, with only what reading needs; null until it is known
 * @param copy what consumers hold; null until the table has started
 * @param shape the columns of that copy; null likewise
 */
record RowCursor(
    LoggedTable log,
    @Nullable TableDescription description,
    @Nullable Copy copy,
    @Nullable Shape shape,
    Sent sent) {

  /**
   * The version whose rows a copy holds.
   *
   * @param sequence its {@code end_of_commit}
   * @param rows how many there are; null if the copy was not made from the topic
   * @param torn whether it also holds part of a commit that cannot be finished
   */
  @StoredFormat
  record Copy(
      @Nullable String uuid,
      String metadataLocation,
      long sequence,
      @Nullable SnapshotPointer snapshot,
      long snapshotAtMs,
      @Nullable Long rows,
      boolean torn) {
    static Copy at(LoggedTable log, @Nullable Long rows) {
      return new Copy(
          log.uuid(),
          log.metadataLocation(),
          log.sequence(),
          log.main(),
          log.mainAtMs(),
          rows,
          false);
    }

    boolean holdsNothing() {
      return !torn && (snapshot == null || Long.valueOf(0).equals(rows));
    }

    /** A table without a UUID, which format v1 allows, may be any table. */
    boolean belongsTo(@Nullable String otherUuid) {
      return uuid == null || otherUuid == null || uuid.equalsIgnoreCase(otherUuid);
    }
  }

  /**
   * @param formerNames the columns that the copy has had, and no longer has
   * @param highestFieldId of all the columns that it has had or was kept from having
   */
  @StoredFormat
  record Shape(
      TableDescription description,
      RowLayout layout,
      List<String> formerNames,
      int highestFieldId) {}

  /**
   * What was published.
   *
   * @param topic null until the table has one
   * @param position the last change
   * @param sequence the last {@code end_of_commit} that needs nothing more
   * @param announced whether a row commit has given the copy's schema
   * @param restatedAtMs the time of the last request to restate that was met
   * @param open the log's last commit, if some of its changes are published
   */
  @StoredFormat
  record Sent(
      @Nullable Destination topic,
      long position,
      long sequence,
      boolean announced,
      long restatedAtMs,
      @Nullable OpenCommit open) {
    static final Sent NOTHING = new Sent(null, 0, 0, false, 0, null);
  }

  /** The partitions are fixed until the next truncation, so that a key keeps its own. */
  @StoredFormat
  record Destination(String name, String id, int partitions) {}

  /** How a commit's rows reach the copy. */
  @StoredFormat
  enum Mode {
    CHANGES,
    FIRST_READ,
    RESTATE
  }

  /** The plan is a fingerprint of all that the bookmark's meaning depends on. */
  @StoredFormat
  record OpenCommit(
      Mode mode, String plan, Bookmark bookmark, Map<String, Long> counts, long duplicateKeys) {}

  static RowCursor read(String table, Map<String, byte[]> parts) {
    Reader stored = new Reader(table, parts);
    return new RowCursor(
        requireNonNullElse(stored.part("log", LoggedTable.class), LoggedTable.UNSEEN),
        stored.part("description", TableDescription.class),
        stored.part("copy", Copy.class),
        stored.part("shape", Shape.class),
        requireNonNullElse(stored.part("sent", Sent.class), Sent.NOTHING));
  }

  /** Stores the parts that differ from the earlier cursor's. */
  void store(RowCursor earlier, TableContext table) {
    Map<String, Function<RowCursor, @Nullable Object>> parts =
        Map.of(
            "log", RowCursor::log,
            "description", RowCursor::description,
            "copy", RowCursor::copy,
            "shape", RowCursor::shape,
            "sent", RowCursor::sent);
    parts.forEach(
        (name, part) -> {
          Object value = part.apply(this);
          if (!Objects.equals(value, part.apply(earlier))) {
            table.store(name, value == null ? null : Json.write(value));
          }
        });
  }

  /** The cursor after an event. A commit that is still open then can never be finished. */
  RowCursor after(TableEvent next) {
    TableDescription described = next.event().aborted() ? null : next.event().details().metadata();
    RowCursor closed = sent.open() == null ? this : torn();
    return new RowCursor(
        log.after(next),
        described == null ? description : essentials(described),
        closed.copy,
        closed.shape,
        closed.sent);
  }

  /** Gives the open commit up. */
  RowCursor torn() {
    return new RowCursor(
        log,
        description,
        new Copy(
            log.uuid(), log.metadataLocation(), log.sequence(), null, log.mainAtMs(), null, true),
        shape,
        new Sent(
            sent.topic, sent.position, sent.sequence, sent.announced, sent.restatedAtMs, null));
  }

  RowCursor withSent(Sent value) {
    return new RowCursor(log, description, copy, shape, value);
  }

  /** The cursor when the log's last commit needs nothing more, and the copy is this. */
  RowCursor settled(@Nullable Copy newCopy, @Nullable Shape newShape, boolean announced) {
    return new RowCursor(
        log.settled(),
        description,
        newCopy,
        newShape,
        new Sent(sent.topic, sent.position, log.sequence(), announced, sent.restatedAtMs, null));
  }

  private static TableDescription essentials(TableDescription table) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    properties.keySet().retainAll(Set.of(DataReader.NAME_MAPPING, SnapshotExpiry.MAX_AGE));
    return new TableDescription(
        table.tableFormatVersion(),
        table.location(),
        table.schema(),
        table.defaultSpecId(),
        table.partitionSpecs(),
        table.sortOrder(),
        properties,
        List.of());
  }

  private record Reader(String table, Map<String, byte[]> parts) {
    <T> @Nullable T part(String name, Class<T> type) {
      byte[] value = parts.get(name);
      return value == null ? null : Json.read(value, type, "The row cursor of " + table);
    }
  }
}
