package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes the wanted columns of one open file together, for {@link DataRows}. */
final class FileRows implements AutoCloseable {
  /** Positions are kept in bitmaps of 32 bits. */
  static final long MAX_ROWS = Integer.MAX_VALUE;

  private final DecoderMemory.Share memory;
  private @Nullable FileColumns columns;
  private final DecodeFailures failures;
  private final ValueEncoders.Bound[] fields;
  private final List<String> sources;
  private final @Nullable Long firstRowId;
  private final boolean endsWithRowId;
  private final RowWriter out = new RowWriter();

  FileRows(
      FileColumns columns,
      DecoderMemory.Share memory,
      RowField type,
      ContentFile file,
      Map<Integer, @Nullable String> identityValues,
      DecodeFailures failures) {
    this.columns = columns;
    this.memory = memory;
    this.failures = failures;
    this.firstRowId = file.firstRowId();
    this.endsWithRowId = type.children().contains(DataReader.ROW_ID);
    ValueEncoders encoders = new ValueEncoders(failures.location(), identityValues, columns);
    this.fields = encoders.bind(type, columns.columns(), "");
    this.sources = encoders.sources();
  }

  byte @Nullable [] rowAt(int position) {
    FileColumns open = requireNonNull(columns);
    try {
      if (!open.advanceTo(position)) {
        return null;
      } else if (position == MAX_ROWS) {
        throw DecodeFailures.corrupt(
            failures.location(), "it has more than the limit of " + MAX_ROWS + " rows");
      }
      out.beginStruct();
      for (int i = 0; i < fields.length; i++) {
        ValueEncoders.Bound field = fields[i];
        Object value = field.isInFile() ? open.value(field.index()) : null;
        boolean isRowId = endsWithRowId && i == fields.length - 1;
        if (isRowId) {
          out.writeLong(rowId(value, position));
        } else {
          field.encoder().write(value, out);
        }
      }
      return out.take();
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e);
    }
  }

  List<String> sources() {
    return sources;
  }

  void requireAllColumns() {
    if (!Stream.of(fields).allMatch(ValueEncoders.Bound::isInFile)) {
      close();
      throw DecodeFailures.corrupt(failures.location(), "it lacks a column that it deletes by");
    }
  }

  /** It lets go of the decoders, since this may be kept while the file is read in passes. */
  @Override
  public void close() {
    if (columns != null) {
      Closeables.closeQuietly(columns);
      columns = null;
      memory.close();
    }
  }

  /** A row that was carried over has its id in the file; any other inherits one. */
  private long rowId(@Nullable Object written, int position) {
    if (firstRowId == null) {
      return -1;
    }
    return written instanceof Long id && id >= 0 ? id : firstRowId + position;
  }
}
