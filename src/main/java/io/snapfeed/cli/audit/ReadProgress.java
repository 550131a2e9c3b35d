package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.service.Units;
import java.util.function.Consumer;

/** Says on standard error how a long read is going. A short one stays silent. */
final class ReadProgress implements Consumer<StoredRecord> {
  private final ProgressTimer timer = new ProgressTimer();
  private long records;
  private long bytes;

  @Override
  public void accept(StoredRecord record) {
    records++;
    bytes += record.value().length;
    if (timer.takeTurn()) {
      Terminal.note(
          "Read %s (%s), now at record %d of %s"
              .formatted(
                  Units.count(records, "record"),
                  Units.bytes(bytes),
                  record.sequence(),
                  record.table()));
    }
  }
}
