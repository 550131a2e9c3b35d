package io.snapfeed.views;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Ref;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored format of the tables topic and of the fold's state: a table as of its last whole
 * metadata version.
 *
 * @param sequence the last record that it accounts for
 * @param discoveredSequence where this table begins; lower sequences belong to an earlier table of
 *     its name
 * @param refs by name
 * @param totals what main holds; null if the log never counted it
 * @param incomplete whether records were missing or unreadable since the last baseline
 * @param truncated whether the metadata and the refs but main are left out, because they exceed one
 *     record
 */
@StoredFormat
public record TableRecord(
    int formatVersion,
    String table,
    @Nullable String tableUuid,
    Lifecycle lifecycle,
    long sequence,
    long discoveredSequence,
    String metadataLocation,
    long changedAtMs,
    List<RefPosition> refs,
    @Nullable Totals totals,
    @Nullable LastCommit lastCommit,
    @Nullable TableDescription metadata,
    boolean incomplete,
    boolean truncated) {

  /** Whether the feed still follows the table. */
  @StoredFormat
  public enum Lifecycle {
    LIVE,
    DROPPED,
    UNWATCHED,
    UNKNOWN;

    /** The name in records. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static TableRecord unseen(String table) {
    return new TableRecord(
        FeedRecord.FORMAT_VERSION,
        table,
        null,
        Lifecycle.LIVE,
        0,
        0,
        "",
        0,
        List.of(),
        null,
        null,
        null,
        false,
        false);
  }

  Optional<RefPosition> ref(@Nullable String name) {
    return refs.stream().filter(ref -> ref.name().equals(name)).findFirst();
  }

  TableRecord cut() {
    return new TableRecord(
        formatVersion,
        table,
        tableUuid,
        lifecycle,
        sequence,
        discoveredSequence,
        metadataLocation,
        changedAtMs,
        ref(Ref.MAIN).stream().toList(),
        totals,
        lastCommit,
        null,
        incomplete,
        true);
  }
}
