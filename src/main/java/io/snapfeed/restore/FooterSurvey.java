package io.snapfeed.restore;

import io.snapfeed.event.Column;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.FileFooter;
import io.snapfeed.iceberg.storage.RangedFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the footers of the kept files say about columns, for where the log does not say it. */
final class FooterSurvey {
  private final KeptFiles kept;
  private final Map<Integer, Column> columns = new HashMap<>();
  private final Set<Integer> wanted = ConcurrentHashMap.newKeySet();
  private int highestFieldId;
  private @Nullable String withoutIds;

  /**
   * Reads every footer.
   *
   * @param unknown the columns whose names and types are wanted
   */
  FooterSurvey(KeptFiles kept, Set<Integer> unknown, FileWorkers workers) {
    this.kept = kept;
    wanted.addAll(unknown);
    // Equality deletes come first, since they are sure to have their columns.
    int[] files = IntStream.concat(kept.deletes(Content.EQUALITY_DELETES), kept.data()).toArray();
    workers.forEach("Read the footers of", files, this::read, this::learn);
  }

  int highestFieldId() {
    return highestFieldId;
  }

  /** Those of the wanted columns that any file has, among others. */
  Collection<Column> columns() {
    return columns.values();
  }

  /** A file that only a name mapping gives field ids. */
  Optional<String> fileWithoutIds() {
    return Optional.ofNullable(withoutIds);
  }

  private FileFooter read(int index) {
    ContentFile file = kept.found().found(index);
    return FileFooter.read(
        new RangedFile(kept.found().storageOf(index), file.path(), file.sizeBytes()),
        file.format(),
        /* withSchema= */ !wanted.isEmpty());
  }

  private void learn(FileFooter footer, int index) {
    highestFieldId = Math.max(highestFieldId, footer.highestFieldId());
    if (!footer.hasIds()) {
      withoutIds = kept.found().logged(index).path();
    }
    for (Column column : footer.schema().columns()) {
      columns.putIfAbsent(column.id(), column);
      wanted.remove(column.id());
    }
  }
}
