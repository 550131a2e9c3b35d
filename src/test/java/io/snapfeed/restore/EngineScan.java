package io.snapfeed.restore;

import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.DeleteCounter;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.PartitionUtil;

/**
 * Iceberg's planner, file readers and delete filter, put together as Spark does. {@code
 * IcebergGenerics} ignores the name mapping, and fails on an equality delete of a dropped column.
 */
final class EngineScan extends DeleteFilter<Record> {
  private final Table table;
  private final InternalRecordWrapper wrapper;

  private EngineScan(Table table, FileScanTask task, Schema wanted) {
    super(
        task.file().location(),
        task.deletes(),
        id ->
            Stream.concat(Stream.of(table.schema()), table.schemas().values().stream())
                .flatMap(schema -> Stream.ofNullable(schema.findField(id)))
                .findFirst()
                .orElse(null),
        wanted,
        new DeleteCounter(),
        true);
    this.table = table;
    this.wrapper = new InternalRecordWrapper(requiredSchema().asStruct());
  }

  /** The records may have more columns than are wanted. */
  static List<Record> of(Table table, Schema wanted) {
    return new RowTable(table)
        .tasks().stream().flatMap(task -> new EngineScan(table, task, wanted).read(task)).toList();
  }

  private Stream<Record> read(FileScanTask task) {
    ReadBuilder<Record, Object> reader =
        FormatModelRegistry.readBuilder(
            task.file().format(), Record.class, getInputFile(task.file().location()));
    Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
        .map(NameMappingParser::fromJson)
        .ifPresent(reader::withNameMapping);
    reader
        .project(requiredSchema())
        .idToConstant(
            PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant));
    try (CloseableIterable<Record> rows = filter(reader.build())) {
      Stream.Builder<Record> all = Stream.builder();
      rows.forEach(all);
      return all.build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected StructLike asStructLike(Record row) {
    return wrapper.wrap(row);
  }

  @Override
  protected InputFile getInputFile(String location) {
    return table.io().newInputFile(location);
  }
}
