package io.snapfeed.codec;

import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.ContentFile;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A file as Avro, field by field in the schema's order. Files are nearly all of the log, so they
 * are streamed.
 */
final class FileAvro {
  private FileAvro() {}

  private interface Writer<T> {
    void write(T value, Encoder out) throws IOException;
  }

  static void writeList(List<ContentFile> files, Encoder out) throws IOException {
    writeArray(files, FileAvro::write, out);
  }

  static List<ContentFile> readList(BoundedDecoder in) throws IOException {
    return in.readList(FileAvro::read);
  }

  private static void write(ContentFile file, Encoder out) throws IOException {
    out.writeString(file.path());
    out.writeString(file.content().toString());
    out.writeString(file.format());
    out.writeInt(file.specId());
    out.writeMapStart();
    out.setItemCount(file.partition().size());
    for (Map.Entry<String, @Nullable String> value : file.partition().entrySet()) {
      out.startItem();
      out.writeString(value.getKey());
      writeOptional(value.getValue(), out);
    }
    out.writeMapEnd();
    out.writeLong(file.recordCount());
    out.writeLong(file.sizeBytes());
    out.writeLong(file.dataSequenceNumber());
    writeOptional(file.fileSequenceNumber(), out);
    writeOptional(file.firstRowId(), out);
    writeOptional(file.equalityIds(), (id, to) -> to.writeInt(id), out);
    writeOptional(file.referencedDataFile(), out);
    writeOptional(file.contentOffset(), out);
    writeOptional(file.contentSizeBytes(), out);
    writeOptional(file.previousDataSequenceNumber(), out);
    writeOptional(file.statistics(), FileAvro::writeStatistics, out);
  }

  private static ContentFile read(BoundedDecoder in) throws IOException {
    return new ContentFile(
        in.readString(),
        RecordFields.content(in.readString()),
        RecordFields.format(in.readString()),
        in.readInt(),
        readPartition(in),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(next -> next.readList(BoundedDecoder::readInt)),
        in.readOptional(BoundedDecoder::readString),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(next -> next.readList(FileAvro::readStatistics)));
  }

  private static Map<String, @Nullable String> readPartition(BoundedDecoder in) throws IOException {
    Map<String, @Nullable String> values = new LinkedHashMap<>(4);
    in.readEntries(name -> values.put(name, in.readOptional(BoundedDecoder::readString)));
    return values.isEmpty() ? Collections.emptyMap() : Collections.unmodifiableMap(values);
  }

  private static void writeStatistics(ColumnStatistics column, Encoder out) throws IOException {
    out.writeInt(column.columnId());
    writeOptional(column.sizeBytes(), out);
    writeOptional(column.valueCount(), out);
    writeOptional(column.nullCount(), out);
    writeOptional(column.nanCount(), out);
    writeOptional(column.lowerBound(), out);
    writeOptional(column.upperBound(), out);
  }

  private static ColumnStatistics readStatistics(BoundedDecoder in) throws IOException {
    return new ColumnStatistics(
        in.readInt(),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readLong),
        in.readOptional(BoundedDecoder::readString),
        in.readOptional(BoundedDecoder::readString));
  }

  private static void writeOptional(@Nullable Long value, Encoder out) throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      out.writeLong(value);
    }
  }

  private static void writeOptional(@Nullable String value, Encoder out) throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      out.writeString(value);
    }
  }

  private static <T> void writeOptional(@Nullable List<T> items, Writer<T> item, Encoder out)
      throws IOException {
    out.writeIndex(items == null ? 0 : 1);
    if (items != null) {
      writeArray(items, item, out);
    }
  }

  private static <T> void writeArray(List<T> items, Writer<T> item, Encoder out)
      throws IOException {
    out.writeArrayStart();
    out.setItemCount(items.size());
    for (T value : items) {
      out.startItem();
      item.write(value, out);
    }
    out.writeArrayEnd();
  }
}
