package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.TableSchema;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.RowSelection;
import io.snapfeed.value.Columns;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns equality deletes into positions, by reading only the columns that they name. Keys that do
 * not fit the budget take more passes over those columns. Safe for use by many threads.
 */
final class EqualityDeletes {
  private final TableSide table;
  private final DataReader reader;
  private final DeleteCache cache;
  private final Map<Set<Integer>, RowField> keyTypes = new ConcurrentHashMap<>();

  private record Keys(List<ByteKey> keys) implements DeleteCache.Weighed {
    @Override
    public long heapBytes() {
      return keys.stream().mapToLong(ByteKey::heapBytes).sum();
    }
  }

  private record KeysOf(String location, RowField type) {}

  EqualityDeletes(TableSide table, DataReader reader, DeleteCache cache) {
    this.table = table;
    this.reader = reader;
    this.cache = cache;
  }

  /** Adds the positions that match any of the deletes, among some positions or all. */
  void addMatches(
      ContentFile data,
      List<ContentFile> deletes,
      @Nullable RoaringBitmap among,
      WorkBudget budget,
      RoaringBitmap matches) {
    Map<RowField, List<ContentFile>> byColumns =
        deletes.stream().collect(Collectors.groupingBy(this::keyType));
    byColumns.forEach(
        (type, files) -> {
          Passes passes = new Passes(data, type, among, budget, matches);
          files.forEach(file -> readKeys(file, type, budget, passes::add));
          passes.scan();
        });
  }

  private void readKeys(
      ContentFile file, RowField type, WorkBudget budget, Consumer<ByteKey> sink) {
    // Compression hides how wide the keys are, so the file's own size is only a second limit.
    long likelyBytes = 2L * ByteKey.OVERHEAD_BYTES * file.recordCount() + 8 * file.sizeBytes();
    if (!file.hasRecordCount() || !cache.isWorthKeeping(likelyBytes)) {
      streamKeys(file, type, budget, sink);
      return;
    }
    Supplier<Keys> load =
        () -> {
          List<ByteKey> keys = new ArrayList<>();
          streamKeys(file, type, budget, keys::add);
          return new Keys(keys);
        };
    cache
        .get(new KeysOf(table.files().resolve(file.path()), type), Keys.class, load)
        .keys()
        .forEach(sink);
  }

  private void streamKeys(
      ContentFile file, RowField type, WorkBudget budget, Consumer<ByteKey> sink) {
    try (DataRows rows = reader.open(file, type, RowSelection.ALL, budget.bufferBytes())) {
      rows.requireAllColumns().forEach(key -> sink.accept(new ByteKey(key)));
    }
  }

  private RowField keyType(ContentFile deletes) {
    Set<Integer> ids = Set.copyOf(requireNonNullElse(deletes.equalityIds(), List.of()));
    return keyTypes.computeIfAbsent(ids, absent -> findKeyType(ids, deletes));
  }

  /**
   * A column that was dropped still matches, so any schema may have to say what it was. Files from
   * after that schema may hold wider numbers.
   */
  private RowField findKeyType(Set<Integer> ids, ContentFile deletes) {
    return table
        .types()
        .schemas()
        .filter(schema -> !ids.isEmpty() && schema.paths().keySet().containsAll(ids))
        .max(Comparator.comparingInt(TableSchema::schemaId))
        .map(schema -> RowField.of(Columns.withAncestors(schema, ids)).select(ids))
        .orElseThrow(
            () ->
                new ActionRequiredException(
                    ("Cannot apply %s: no schema of the table has the field ids %s that it deletes"
                            + " by. Rewrite the table's data files, and run `snapfeed restate`.")
                        .formatted(deletes.path(), ids)))
        .mapLeaves(
            field ->
                switch (field.kind()) {
                  case INT -> field.withKind(ValueKind.LONG);
                  case FLOAT -> field.widenedToDouble();
                  default -> field;
                });
  }

  /** Collects keys, and scans the data file each time that they fill the budget. */
  private final class Passes {
    private final ContentFile data;
    private final RowField type;
    private final RowSelection rows;
    private final WorkBudget budget;
    private final RoaringBitmap matches;
    private final Set<ByteKey> keys = new HashSet<>();
    private long keyBytes;

    Passes(
        ContentFile data,
        RowField type,
        @Nullable RoaringBitmap among,
        WorkBudget budget,
        RoaringBitmap matches) {
      this.data = data;
      this.type = type;
      this.rows = among == null ? RowSelection.ALL : RowSelection.only(among);
      this.budget = budget;
      this.matches = matches;
    }

    void add(ByteKey key) {
      keyBytes += keys.add(key) ? key.heapBytes() : 0;
      if (keyBytes > budget.keyBytes()) {
        scan();
      }
    }

    void scan() {
      if (keys.isEmpty()) {
        return;
      }
      KeyFilter filter = new KeyFilter(keys);
      try (DataRows file = reader.openCached(data, type, rows, budget.bufferBytes())) {
        file.scan(
            (position, key) -> {
              if (filter.mayHold(key.array(), key.size())
                  && keys.contains(new ByteKey(key.take()))) {
                matches.add(position);
              }
            });
      }
      keys.clear();
      keyBytes = 0;
    }
  }
}
