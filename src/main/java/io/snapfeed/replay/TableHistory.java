package io.snapfeed.replay;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.replay.files.FilePacker;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LogSource;
import io.snapfeed.replay.source.LoggedEvent;
import io.snapfeed.replay.source.TableLog;
import java.util.function.Predicate;

/**
 * Answers questions about one table's past from its log alone, and from the logs of its earlier
 * names. For one thread.
 *
 * <p>Every method throws {@link NoAnswerException} rather than give an answer that is not certain,
 * and {@link CorruptLogException} if the chain of the records that it reads is broken.
 */
public final class TableHistory {
  private final LogReader reader;

  public TableHistory(LogSource source, String table, RecordDecoder decoder, Damage damage) {
    this(new LogReader(source, table, decoder, damage));
  }

  private TableHistory(LogReader reader) {
    this.reader = reader;
  }

  /** The history in one log, to which the logs of earlier names are as good as gone. */
  public TableHistory(TableLog log, RecordDecoder decoder) {
    this(LogSource.of(log), log.table(), decoder, Damage.REFUSED);
  }

  /** The history under another name, such as a {@link ResolvedPoint#table} from before a rename. */
  public TableHistory under(String name) {
    return new TableHistory(reader.of(name));
  }

  /** This name's records, for a question that none of the methods here answers. */
  public LogReader reader() {
    return reader;
  }

  /** Finds a point, even one whose files the log does not hold. */
  public ResolvedPoint resolve(Point point) {
    return new Replay(reader, point).position(/* needsFiles= */ false);
  }

  /** Finds a point whose files the log holds, and spares the work of listing them. */
  public ResolvedPoint resolveWithFiles(Point point) {
    return new Replay(reader, point).position(/* needsFiles= */ true);
  }

  public ReplayedTable stateAt(Point point) {
    Replay.FoldedPoint result = new Replay(reader, point).fold(new FilePacker());
    return new ReplayedTable(
        result.position(),
        result.files().totals(),
        result.files().list(),
        result.found().snapshot(),
        result.found().hints(),
        result.found().retypedColumns());
  }

  /** The points may be in either order, and on different refs. */
  public Difference difference(Point from, Point to) {
    FilePacker packer = new FilePacker();
    Replay.FoldedPoint before = new Replay(reader, from).fold(packer);
    Replay.FoldedPoint after = new Replay(reader, to).fold(packer);
    return Difference.of(
        before.position(), after.position(), before.files().changesTo(after.files()));
  }

  /**
   * The newest selected events, newest first. Their manifests and partitions are left out.
   *
   * @param sinceMs by the writer's clock; nothing much older is read
   */
  public Listing<LogEntry> log(long sinceMs, Predicate<LoggedEvent> selected, int limit) {
    return ChangeLog.read(reader, sinceMs, selected, limit);
  }

  /**
   * Each event that added, removed or updated a file, oldest first. It reads the whole log.
   *
   * @param path a whole path, or its end from a folder's or the file's name on. If no file has
   *     that, any part of a file's name
   */
  public Listing<FileChange> trace(String path) {
    return FileTrace.read(reader, path);
  }
}
