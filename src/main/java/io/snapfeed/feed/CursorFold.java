package io.snapfeed.feed;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Reason;
import io.snapfeed.event.TableDescription;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.TableState;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import org.jspecify.annotations.Nullable;

/** Makes a table's cursor again from its records, by applying the same events that made it. */
public final class CursorFold {
  private final RecordDecoder decoder;
  private final EventJoiner joiner = new EventJoiner();
  private Cursor cursor;
  private @Nullable ChainHead head;

  public CursorFold(String table, RecordDecoder decoder) {
    this.decoder = decoder;
    this.cursor = Cursor.fresh(table);
  }

  /**
   * Takes the table's next record as stored. The first may be any, since retention may have removed
   * those before.
   */
  public void add(byte[] stored) {
    FeedRecord record = decoder.decode(stored);
    if (ChainLink.of(cursor.table(), head, record) != ChainLink.INTACT) {
      throw new CorruptLogException(
          String.format(
              "Cannot rebuild the cursor of %s: record %s does not follow record %s. Run `snapfeed"
                  + " verify`; a damaged log can only be continued under a new topic.prefix.",
              cursor.table(), record.sequence(), cursor.sequence()));
    }
    TableState state = joiner.add(record).map(cursor.state()::apply).orElse(cursor.state());
    OpenEvent open =
        record.part().last()
            ? null
            : new OpenEvent(
                record.envelope(),
                null,
                null,
                /* endsVersion= */ false,
                0,
                record.part().number() + 1);
    head = ChainHead.of(record.sequence(), stored);
    cursor = new Cursor(cursor.table(), head.sequence(), head.hash(), state, open);
  }

  /**
   * No event says that row ids have changed and a baseline is owed, so a version that may have been
   * interrupted there gets one.
   */
  public Cursor cursor() {
    TableState state = cursor.state();
    TableDescription description = state.description();
    boolean mayOweRowIds =
        !state.position().finished()
            && description != null
            && description.tableFormatVersion() >= 3;
    return mayOweRowIds ? cursor.withState(state.owingBaselines(Reason.ROW_IDS)) : cursor;
  }
}
