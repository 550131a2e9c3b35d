package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.iceberg.write.DefinitionJson;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The partition specs and the sort order of the new table. A snapshot may be older than the
 * description that the log has with it, whose defaults may then not fit the snapshot's schema.
 *
 * @param specs those that files use, and the default one
 */
record Partitioning(List<PartitionSpec> specs, int defaultSpecId, SortOrder sortOrder) {
  private static final SortOrder UNSORTED = new SortOrder(0, List.of());

  static Partitioning of(TableDescription source, TableSchema schema, Set<Integer> usedSpecIds) {
    SortedMap<Integer, PartitionSpec> all = new TreeMap<>();
    source.partitionSpecs().forEach(spec -> all.put(spec.specId(), namedFor(schema, spec)));
    SortedMap<Integer, PartitionSpec> specs = new TreeMap<>();
    for (int id : usedSpecIds) {
      PartitionSpec spec = all.get(id);
      if (spec == null) {
        throw new ActionRequiredException(
            "The log does not describe partition spec %d, which files of this point use. Choose a later point."
                .formatted(id));
      }
      specs.put(id, spec);
    }
    PartitionSpec preferred =
        Stream.concat(
                Stream.ofNullable(all.get(source.defaultSpecId())),
                specs.values().stream().sorted(Comparator.comparingInt(spec -> -spec.specId())))
            .filter(spec -> DefinitionJson.fits(spec, schema))
            .findFirst()
            .orElseGet(() -> new PartitionSpec(all.lastKey() + 1, List.of()));
    specs.put(preferred.specId(), preferred);
    return new Partitioning(
        List.copyOf(specs.values()),
        preferred.specId(),
        DefinitionJson.fits(source.sortOrder(), schema) ? source.sortOrder() : UNSORTED);
  }

  Stream<PartitionSpec.Field> fields() {
    return specs.stream().flatMap(spec -> spec.fields().stream());
  }

  /** The same with names that go with a schema which has more columns. */
  Partitioning namedFor(TableSchema schema) {
    return new Partitioning(
        specs.stream().map(spec -> namedFor(schema, spec)).toList(), defaultSpecId, sortOrder);
  }

  /** Iceberg refuses a partition field with the name of a column that is not its source. */
  private static PartitionSpec namedFor(TableSchema schema, PartitionSpec spec) {
    Map<Integer, String> paths = schema.paths();
    return new PartitionSpec(
        spec.specId(),
        spec.fields().stream()
            .map(
                field ->
                    paths.containsValue(field.name())
                            && !field.name().equals(paths.get(field.sourceIds().get(0)))
                        ? new PartitionSpec.Field(
                            field.fieldId(),
                            field.name() + "_" + field.fieldId(),
                            field.transform(),
                            field.sourceIds())
                        : field)
            .toList());
  }
}
