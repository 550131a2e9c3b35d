package io.snapfeed.feed.poll;

import io.snapfeed.codec.Overflow;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Details;
import io.snapfeed.event.Event;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.TableState;
import io.snapfeed.iceberg.diff.FileDiff;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one event into parts: its details first, then its files. It continues the cursor's open
 * event if there is one.
 */
final class EventParts {
  /** Rough sizes as JSON, whatever the format, so that a change of format moves no boundary. */
  private static final int ENVELOPE_BYTES = 900;

  private static final int FILE_BYTES = 170;
  private static final int COLUMN_BYTES = 130;
  private static final int IDS_PER_PART = 10_000;

  private final RecordWriter writer;
  private final int partBytes;
  private final Event event;
  private final @Nullable SnapshotPair pair;
  private final long filesToSkip;
  private long filesSeen;
  private int number;

  private Details details = Details.NONE;
  private @Nullable String overflow;
  private FileLists files = emptyLists();
  private long bytes = ENVELOPE_BYTES;

  EventParts(RecordWriter writer, int partBytes, Event event, @Nullable SnapshotPair pair) {
    this.writer = writer;
    this.partBytes = partBytes;
    this.event = event;
    this.pair = pair;
    OpenEvent open = writer.cursor().open();
    this.filesToSkip = open == null ? 0 : open.filesPublished();
    this.number = open == null ? 0 : open.nextPart();
    if (open == null) {
      addDetails();
    }
  }

  void add(FileDiff.Kind kind, ContentFile file) {
    if (filesSeen >= filesToSkip) {
      int size = sizeOf(file);
      if (files.size() > 0 && bytes + size > partBytes) {
        cut();
        // All details are out by now, so the rest can be made again from the pair alone.
        writer.keepIfLarge();
      }
      bytes += size;
      switch (kind) {
        case ADDED -> files.added().add(file);
        case REMOVED -> files.removed().add(file);
        case UPDATED -> files.updated().add(file);
      }
    }
    filesSeen++;
  }

  void finish(TableState after) {
    writer.append(
        event,
        new Part(number, /* last= */ true, event.aborted(), event.endOfCommit()),
        details,
        overflow,
        files,
        after,
        null);
  }

  private void addDetails() {
    Overflow.Split split = Overflow.split(event.details());
    details = split.inline();
    bytes += split.inlineBytes();
    for (String piece : split.pieces()) {
      if (overflow != null) {
        cut();
      }
      overflow = piece;
      bytes += piece.length();
    }
    List<Long> ids = event.details().snapshotIds();
    for (int from = 0; from < ids.size(); from += IDS_PER_PART) {
      if (from > 0) {
        cut();
      }
      details =
          details.withSnapshotIds(ids.subList(from, Math.min(ids.size(), from + IDS_PER_PART)));
      bytes += 22L * details.snapshotIds().size();
    }
  }

  private void cut() {
    Part part =
        new Part(number++, /* last= */ false, /* aborted= */ false, /* endOfCommit= */ false);
    writer.append(
        event,
        part,
        details,
        overflow,
        files,
        writer.state(),
        OpenEvent.of(event, pair, filesSeen, number));
    details = Details.NONE;
    overflow = null;
    files = emptyLists();
    bytes = ENVELOPE_BYTES;
  }

  private static int sizeOf(ContentFile file) {
    int size = FILE_BYTES + file.path().length() + lengthOf(file.referencedDataFile());
    for (Map.Entry<String, @Nullable String> value : file.partition().entrySet()) {
      size += value.getKey().length() + lengthOf(value.getValue()) + 6;
    }
    if (file.statistics() != null) {
      for (ColumnStatistics column : file.statistics()) {
        size += COLUMN_BYTES + lengthOf(column.lowerBound()) + lengthOf(column.upperBound());
      }
    }
    return size;
  }

  private static int lengthOf(@Nullable String text) {
    return text == null ? 0 : text.length();
  }

  private static FileLists emptyLists() {
    return new FileLists(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }
}
