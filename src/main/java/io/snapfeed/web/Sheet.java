package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.event.Column;
import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.FileRow;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the rows of one kind of listing are spelled in CSV. */
record Sheet<T>(String header, Function<T, Stream<@Nullable Object>> cells) {
  static final Sheet<FileRow> FILES =
      new Sheet<>(
          "action,path,content,format,spec_id,partition,record_count,size_bytes,data_sequence_number,file_sequence_number,first_row_id,referenced_data_file,content_offset,content_size_bytes",
          row -> cellsOf(row.action(), row.file()));

  static final Sheet<PartitionChange> PARTITIONS =
      new Sheet<>(
          "spec_id,partition," + totalsHeader("added_") + "," + totalsHeader("removed_"),
          change ->
              Stream.concat(
                  Stream.of(change.specId(), json(change.partition())),
                  Stream.concat(cellsOf(change.added()), cellsOf(change.removed()))));

  static final Sheet<ColumnChange> COLUMNS =
      new Sheet<>(
          "column,changes," + columnHeader("before_") + "," + columnHeader("after_"),
          change ->
              Stream.concat(
                  Stream.of(change.path(), String.join(" ", change.kinds())),
                  Stream.concat(cellsOf(change.before()), cellsOf(change.after()))));

  String line(T row) {
    return Csv.line(cells.apply(row).map(value -> Objects.toString(value, "")));
  }

  private static Stream<@Nullable Object> cellsOf(String action, ContentFile file) {
    return Stream.<@Nullable Object>of(
        action,
        file.path(),
        file.content(),
        file.format(),
        file.specId(),
        json(file.partition()),
        file.recordCount(),
        file.sizeBytes(),
        file.dataSequenceNumber(),
        file.fileSequenceNumber(),
        file.firstRowId(),
        file.referencedDataFile(),
        file.contentOffset(),
        file.contentSizeBytes());
  }

  private static String totalsHeader(String prefix) {
    return "%1$sdata_files,%1$sdelete_files,%1$srecords,%1$sdelete_records,%1$sbytes,%1$suncounted_files"
        .formatted(prefix);
  }

  private static Stream<@Nullable Object> cellsOf(Totals totals) {
    return Stream.<@Nullable Object>of(
        totals.dataFiles(),
        totals.deleteFiles(),
        totals.records(),
        totals.deleteRecords(),
        totals.bytes(),
        totals.uncountedFiles());
  }

  private static String columnHeader(String prefix) {
    return "%1$sname,%1$stype,%1$srequired,%1$sdefault,%1$sdoc".formatted(prefix);
  }

  private static Stream<@Nullable Object> cellsOf(@Nullable Column column) {
    return column == null
        ? Stream.<@Nullable Object>of("", "", "", "", "")
        : Stream.<@Nullable Object>of(
            column.name(), column.type(), column.required(), column.writeDefault(), column.doc());
  }

  private static String json(Object value) {
    return new String(Json.write(value), UTF_8);
  }
}
