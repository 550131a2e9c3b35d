package io.snapfeed.iceberg.manifest;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.avro.AvroInput;
import io.snapfeed.iceberg.avro.AvroType;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import io.snapfeed.iceberg.avro.Projection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes manifest entries into live files. Row ids are left as written, since inheriting them
 * depends on all the entries before. For one thread.
 */
final class EntryDecoder {
  private static final int EXISTING = 0;
  private static final int ADDED = 1;
  private static final int DELETED = 2;

  private final ManifestLayout layout;
  private final @Nullable PartitionDecoder partitions;
  private final @Nullable StatisticsDecoder statistics;
  private final Projection.Sink<ManifestLayout.Field> entrySink = this::readEntryField;
  private final Projection.Sink<FileField> fileSink = this::readFileField;

  private long status;
  private @Nullable Long dataSequence;
  private @Nullable Long fileSequence;
  private String path = "";
  private String writtenFormat = "";
  private String format = "";
  private Content content = Content.DATA;
  private Map<String, @Nullable String> partition = Map.of();
  private long recordCount;
  private long sizeBytes;
  private @Nullable Long firstRowId;
  private @Nullable List<Integer> equalityIds;
  private @Nullable String referencedDataFile;
  private @Nullable Long contentOffset;
  private @Nullable Long contentSize;

  EntryDecoder(
      ManifestLayout layout, TableTypes types, boolean withStatistics, boolean prefixedFixed) {
    this.layout = layout;
    this.partitions =
        layout
            .file()
            .typeOf(FileField.PARTITION)
            .map(tuple -> new PartitionDecoder(tuple, layout.spec(), types, prefixedFixed))
            .orElse(null);
    this.statistics = withStatistics ? new StatisticsDecoder(types) : null;
  }

  /** Reads one entry, and hands on its file unless the entry only records a removal. */
  void read(AvroInput in, Consumer<ContentFile> live) {
    dataSequence = fileSequence = firstRowId = contentOffset = contentSize = null;
    content = Content.DATA;
    partition = Map.of();
    equalityIds = null;
    referencedDataFile = null;
    layout.entry().read(in, entrySink);
    List<ColumnStatistics> columns = statistics == null ? null : statistics.take();
    if (status == DELETED) {
      return;
    } else if (status != ADDED && status != EXISTING) {
      throw new MalformedAvroException("an entry has the status " + status);
    }
    long inherited = layout.manifest().sequenceNumber();
    if (fileSequence == null && (status == ADDED || inherited == 0)) {
      fileSequence = inherited;
    }
    live.accept(
        new ContentFile(
            path,
            content,
            format,
            layout.specId(),
            partition,
            recordCount,
            sizeBytes,
            dataSequence == null ? inherited : dataSequence,
            fileSequence,
            firstRowId,
            content == Content.EQUALITY_DELETES ? equalityIds : null,
            referencedDataFile,
            contentOffset,
            contentSize,
            null,
            columns));
  }

  private void readEntryField(ManifestLayout.Field field, AvroType type, AvroInput in) {
    switch (field) {
      case STATUS -> status = type.readNumber(in);
      case SEQUENCE_NUMBER -> dataSequence = type.readNumber(in);
      case FILE_SEQUENCE_NUMBER -> fileSequence = type.readNumber(in);
      case DATA_FILE -> layout.file().read(in, fileSink);
    }
  }

  private void readFileField(FileField field, AvroType type, AvroInput in) {
    switch (field) {
      case FILE_PATH -> path = type.readString(in);
      case FILE_FORMAT -> readFormat(type.readString(in));
      case PARTITION -> partition = requireNonNull(partitions).read(in);
      case RECORD_COUNT -> recordCount = type.readNumber(in);
      case FILE_SIZE_IN_BYTES -> sizeBytes = type.readNumber(in);
      case CONTENT -> content = content(type.readNumber(in));
      case EQUALITY_IDS -> equalityIds = ids(type, in);
      case FIRST_ROW_ID -> firstRowId = type.readNumber(in);
      case REFERENCED_DATA_FILE -> referencedDataFile = type.readString(in);
      case CONTENT_OFFSET -> contentOffset = type.readNumber(in);
      case CONTENT_SIZE_IN_BYTES -> contentSize = type.readNumber(in);
      case COLUMN_SIZES,
          VALUE_COUNTS,
          NULL_VALUE_COUNTS,
          NAN_VALUE_COUNTS,
          LOWER_BOUNDS,
          UPPER_BOUNDS -> {
        if (statistics == null) {
          type.skip(in);
        } else {
          statistics.read(field, type, in);
        }
      }
    }
  }

  private void readFormat(String written) {
    if (!written.equals(writtenFormat)) {
      writtenFormat = written;
      format = written.toLowerCase(Locale.ROOT);
    }
  }

  private static List<Integer> ids(AvroType array, AvroInput in) {
    List<Integer> ids = new ArrayList<>();
    array.readItems(in, item -> ids.add((int) item.readNumber(in)));
    return List.copyOf(ids);
  }

  private static Content content(long code) {
    if (code == 0) {
      return Content.DATA;
    } else if (code == 1) {
      return Content.POSITION_DELETES;
    } else if (code == 2) {
      return Content.EQUALITY_DELETES;
    }
    throw new MalformedAvroException("a file has the content type " + code);
  }
}
