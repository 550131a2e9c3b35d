package io.snapfeed.testing.rows;

import static java.util.Objects.requireNonNull;

import io.snapfeed.testing.Lake;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * A seeded history of one table with real data files, and what Iceberg's scan gives at each
 * version.
 */
public final class RandomRows {
  private static final List<String> FIXED_COLUMNS = List.of("id", "part");

  private final Lake lake;
  private final Random random;
  private final String baseName;

  /** Iceberg's own reader, which is the oracle, cannot give an ORC file a default. */
  private final boolean writesOrc;

  private final Map<String, Map<Object, Long>> truth = new HashMap<>();
  private final Set<String> names = new LinkedHashSet<>();
  private final List<String> story = new ArrayList<>();
  private final Map<String, Runnable> actions = new LinkedHashMap<>();
  private String name;
  private RowTable rows;
  private long nextId;
  private int hazards;

  public RandomRows(Lake lake, long seed) {
    this.lake = lake;
    // Neighbouring seeds would begin alike.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.writesOrc = random.nextBoolean();
    this.baseName = "db.t" + seed;
    this.name = baseName;
    this.rows = create(name, schema(random.nextBoolean()));
    names.add(name);
    defineRowActions();
    defineTableActions();
    record();
  }

  /** Does one thing, which makes any number of commits. */
  public void step() {
    List<String> all = List.copyOf(actions.keySet());
    String action = table().currentSnapshot() == null ? "append" : pick(all);
    story.add(action);
    rows.writing(
        pick(
            writesOrc
                ? List.of(FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO)
                : List.of(FileFormat.PARQUET, FileFormat.PARQUET, FileFormat.AVRO)));
    actions.get(action).run();
    record();
  }

  /** The table's name in the feed now. */
  public String name() {
    return "lake." + name;
  }

  /** All names that it has had. */
  public List<String> names() {
    return names.stream().map(one -> "lake." + one).toList();
  }

  public String metadataLocation() {
    return Lake.metadataLocation(table());
  }

  /** The rows of a version, each with how often it is there. */
  public Map<Object, Long> rowsAt(String metadataLocation) {
    return requireNonNull(truth.get(metadataLocation), metadataLocation);
  }

  /** How many things have happened after which a copy may have to be restated. */
  public int hazards() {
    return hazards;
  }

  public List<String> story() {
    return story;
  }

  private void defineRowActions() {
    actions.put("append", () -> rows.append(newRows(1 + random.nextInt(150))));
    actions.put("append more", () -> rows.append(newRows(200)));
    actions.put("append twins", () -> rows.append(some(5)));
    actions.put(
        "rewrite", () -> rows.rewrite(row -> chance(8) ? null : chance(5) ? changed(row) : row));
    actions.put("reload", this::reloadInOneTransaction);
    actions.put("compact", () -> rows.compact(this::shuffled));
    actions.put("delete positions", () -> withDeleteFiles(this::updateByPosition));
    actions.put("delete more positions", () -> withDeleteFiles(this::updateByPosition));
    actions.put("upsert", () -> withDeleteFiles(() -> upsert(List.of("id"))));
    actions.put("upsert by two", () -> withDeleteFiles(() -> upsert(FIXED_COLUMNS)));
    actions.put("roll back", this::rollBack);
    actions.put("fast-forward", this::fastForward);
    actions.put("cherry-pick", this::cherryPick);
    actions.put(
        "rewrite manifests",
        () -> table().rewriteManifests().clusterBy(file -> random.nextInt(2)).commit());
  }

  private void defineTableActions() {
    actions.put("change schema", this::changeSchema);
    actions.put("change schema again", this::changeSchema);
    actions.put("change spec", this::changeSpec);
    actions.put(
        "upgrade",
        () ->
            table()
                .updateProperties()
                .set("format-version", "" + Math.min(3, Lake.formatVersion(table()) + 1))
                .commit());
    actions.put("expire", () -> hazard(rows::expire));
    actions.put(
        "end",
        () ->
            hazard(
                pick(
                    List.<Runnable>of(this::replace, this::rename, this::swapIn, this::recreate))));
  }

  private void withDeleteFiles(Runnable action) {
    if (Lake.formatVersion(table()) < 2) {
      actions.get("upgrade").run();
      record();
    }
    action.run();
  }

  private void updateByPosition() {
    List<Record> chosen = some(12);
    Record[] updated =
        chosen.stream()
            .limit(random.nextInt(6))
            .map(row -> chance(4) ? row : changed(row))
            .toArray(Record[]::new);
    rows.deleteByPosition(chosen::contains, updated);
  }

  private void upsert(List<String> columns) {
    List<Record> chosen = some(15);
    rows.deleteByEquality(
        columns, chosen, chosen.stream().limit(random.nextInt(10)).map(this::changed).toList());
  }

  private void reloadInOneTransaction() {
    List<Record> all = shuffled(new ArrayList<>(rows.scan()));
    Transaction transaction = table().newTransaction();
    transaction.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    AppendFiles append = transaction.newAppend();
    rows.write(all.stream().map(row -> chance(20) ? changed(row) : row).toList())
        .forEach(append::appendFile);
    append.commit();
    transaction.commitTransaction();
  }

  private void rollBack() {
    List<Long> ancestors = SnapshotUtil.currentAncestorIds(table());
    table()
        .manageSnapshots()
        .setCurrentSnapshot(pick(ancestors.subList(0, Math.min(4, ancestors.size()))))
        .commit();
  }

  private void fastForward() {
    String branch = "b" + story.size();
    table().manageSnapshots().createBranch(branch).commit();
    for (int i = 0; i < 2; i++) {
      record();
      AppendFiles append = table().newAppend().toBranch(branch);
      rows.write(newRows(5)).forEach(append::appendFile);
      append.commit();
    }
    record();
    table().manageSnapshots().fastForwardBranch("main", branch).removeBranch(branch).commit();
  }

  private void cherryPick() {
    AppendFiles staged = table().newAppend().stageOnly();
    rows.write(newRows(5)).forEach(staged::appendFile);
    staged.commit();
    Snapshot last =
        List.copyOf((Collection<Snapshot>) table().snapshots()).stream()
            .reduce((one, next) -> next)
            .orElseThrow();
    record();
    rows.append(newRows(3));
    record();
    table().manageSnapshots().cherrypick(last.snapshotId()).commit();
  }

  private void changeSchema() {
    UpdateSchema update = table().updateSchema();
    Schema schema = table().schema();
    List<Types.NestedField> free =
        schema.columns().stream().filter(column -> !FIXED_COLUMNS.contains(column.name())).toList();
    String fresh =
        Stream.generate(() -> "c" + random.nextInt(4 + free.size()))
            .filter(one -> schema.findField(one) == null)
            .findFirst()
            .orElseThrow();
    Types.NestedField column = free.size() < 3 ? null : pick(free);
    switch (column == null ? 0 : random.nextInt(7)) {
      case 0 ->
          update.addColumn(
              fresh,
              pick(List.of(Types.StringType.get(), Types.IntegerType.get(), Types.DateType.get())));
      case 1 ->
          update.addColumn(
              fresh,
              Types.StringType.get(),
              Lake.formatVersion(table()) < 3 || writesOrc ? null : Literal.of("usual"));
      case 2 -> update.deleteColumn(column.name());
      case 3 -> update.renameColumn(column.name(), fresh);
      case 4 -> free.forEach(one -> widen(update, one));
      case 5 ->
          free.stream()
              .filter(one -> one.type().isStructType())
              .forEach(
                  one -> update.addColumn(one.name(), "f" + story.size(), Types.LongType.get()));
      default ->
          update
              .setIdentifierFields(schema.identifierFieldIds().isEmpty() ? Set.of("id") : Set.of())
              .moveFirst(column.name());
    }
    hazard(update::commit);
  }

  private static void widen(UpdateSchema update, Types.NestedField column) {
    switch (column.type().typeId()) {
      case INTEGER -> update.updateColumn(column.name(), Types.LongType.get());
      case FLOAT -> update.updateColumn(column.name(), Types.DoubleType.get());
      case DECIMAL -> update.updateColumn(column.name(), Types.DecimalType.of(20, 2));
      default -> {}
    }
  }

  /** Format v1 keeps a field that is dropped, as a void one. */
  private void changeSpec() {
    Optional<PartitionField> active =
        table().spec().fields().stream().filter(field -> !field.transform().isVoid()).findFirst();
    if (active.isPresent()) {
      table().updateSpec().removeField(active.get().name()).commit();
    } else {
      table()
          .updateSpec()
          .addField(
              "p" + story.size(),
              chance(2) ? Expressions.ref("part") : Expressions.bucket("id", 2 + story.size() % 2))
          .commit();
    }
  }

  private void replace() {
    Transaction transaction =
        lake.catalog()
            .newReplaceTableTransaction(
                TableIdentifier.parse(name),
                chance(2) ? table().schema() : schema(chance(2)),
                false);
    AppendFiles append = transaction.newAppend();
    rows = new RowTable(transaction.table());
    rows.write(newRows(20)).forEach(append::appendFile);
    append.commit();
    transaction.commitTransaction();
    rows = load(name);
  }

  private void rename() {
    String next = baseName + "_" + story.size();
    lake.catalog().renameTable(TableIdentifier.parse(name), TableIdentifier.parse(next));
    name = next;
    names.add(next);
    rows = load(name);
  }

  /** As dbt does: builds another table with much the same rows, and gives it the name. */
  private void swapIn() {
    List<Record> kept = some(100);
    String built = "staging.t" + baseName.hashCode() + "_" + story.size();
    rows = create(built, table().schema());
    record();
    rows.append(kept);
    record();
    lake.catalog().dropTable(TableIdentifier.parse(name), /* purge= */ false);
    lake.catalog().renameTable(TableIdentifier.parse(built), TableIdentifier.parse(name));
    rows = load(name);
  }

  private void recreate() {
    Schema schema = table().schema();
    lake.catalog().dropTable(TableIdentifier.parse(name), /* purge= */ chance(2));
    rows = create(name, schema);
  }

  private void hazard(Runnable action) {
    hazards++;
    action.run();
  }

  private void record() {
    Types.StructType type = table().schema().asStruct();
    truth.computeIfAbsent(
        metadataLocation(),
        location ->
            rows.scan().stream()
                .collect(
                    Collectors.groupingBy(row -> RowValues.of(type, row), Collectors.counting())));
  }

  private RowTable create(String table, Schema schema) {
    boolean hasDefaults =
        schema.columns().stream().anyMatch(column -> column.initialDefault() != null);
    PartitionSpec spec =
        chance(2)
            ? PartitionSpec.unpartitioned()
            : PartitionSpec.builderFor(schema).identity("part").build();
    return new RowTable(
        lake.catalog()
            .buildTable(TableIdentifier.parse(table), schema)
            .withPartitionSpec(spec)
            .withLocation(lake.warehouse() + "/" + baseName + "-" + story.size())
            .withProperty("format-version", "" + (hasDefaults ? 3 : 1 + random.nextInt(3)))
            .withProperty("write.parquet.page-row-limit", "40")
            .create());
  }

  private RowTable load(String table) {
    return new RowTable(lake.catalog().loadTable(TableIdentifier.parse(table)));
  }

  private Schema schema(boolean keyed) {
    return new Schema(
        List.of(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "part", Types.StringType.get()),
            Types.NestedField.optional(
                3, "count", chance(3) ? Types.StringType.get() : Types.IntegerType.get()),
            Types.NestedField.optional(4, "ratio", Types.FloatType.get()),
            Types.NestedField.optional(5, "price", Types.DecimalType.of(9, 2)),
            Types.NestedField.optional(6, "at", Types.TimestampType.withZone()),
            Types.NestedField.optional(
                7,
                "point",
                Types.StructType.of(Types.NestedField.optional(10, "x", Types.IntegerType.get()))),
            Types.NestedField.optional(
                8,
                "tags",
                Types.MapType.ofOptional(11, 12, Types.StringType.get(), Types.IntegerType.get())),
            Types.NestedField.optional(
                9, "notes", Types.ListType.ofOptional(13, Types.StringType.get()))),
        keyed ? Set.of(1) : Set.of());
  }

  private List<Record> newRows(int count) {
    return Stream.generate(() -> (Record) value(table().schema().asStruct()))
        .limit(count)
        .map(row -> row.copy("id", nextId++))
        .toList();
  }

  private Record changed(Record row) {
    Types.NestedField column = pick(table().schema().columns());
    Record copy = row.copy();
    copy.setField(
        column.name(), column.name().equals("id") ? (Object) nextId++ : nullable(column.type()));
    return copy;
  }

  private Object nullable(Type type) {
    return chance(6) ? null : value(type);
  }

  private Object value(Type type) {
    return switch (type.typeId()) {
      case STRING -> pick(List.of("a", "b", "ü\"\n"));
      case INTEGER -> random.nextInt(5) - 2;
      case LONG -> random.nextLong();
      case FLOAT -> pick(List.of(0.1f, 1.5f, Float.NaN, Float.NEGATIVE_INFINITY));
      case DOUBLE -> pick(List.of(0.1, 2.5, Double.NaN));
      case DECIMAL -> BigDecimal.valueOf(random.nextInt(2000) - 1000, 2);
      case DATE -> LocalDate.ofEpochDay(random.nextInt(30_000));
      case TIMESTAMP ->
          Instant.ofEpochSecond(random.nextInt(1 << 30), 1000L * random.nextInt(1000))
              .atOffset(ZoneOffset.UTC);
      case LIST ->
          Stream.generate(() -> nullable(type.asListType().elementType()))
              .limit(random.nextInt(3))
              .toList();
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        IntStream.range(0, random.nextInt(4))
            .forEach(
                i ->
                    map.put(
                        value(type.asMapType().keyType()), nullable(type.asMapType().valueType())));
        yield map;
      }
      default -> {
        Record struct = GenericRecord.create(type.asStructType());
        type.asStructType()
            .fields()
            .forEach(field -> struct.setField(field.name(), nullable(field.type())));
        yield struct;
      }
    };
  }

  private List<Record> some(int count) {
    return shuffled(new ArrayList<>(rows.scan())).stream().limit(count).toList();
  }

  /** The order of a scan follows the files' random names, so it is sorted first. */
  private List<Record> shuffled(List<Record> all) {
    all.sort(Comparator.comparing(Record::toString));
    Collections.shuffle(all, random);
    return all;
  }

  private Table table() {
    return rows.table();
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
