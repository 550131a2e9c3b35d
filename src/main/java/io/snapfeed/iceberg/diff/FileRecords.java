package io.snapfeed.iceberg.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The form of a file in a spool. It is never stored, so it is free to change. For one thread. */
final class FileRecords {
  private static final int FIXED_BYTES = 128;
  private static final int MAX_SHARED = 4096;
  private static final int NOT_SHARED = -1;

  /** What many files have in common is kept once, in memory, and only numbered in the spool. */
  private record Shared(
      Content content,
      String format,
      int specId,
      Map<String, @Nullable String> partition,
      @Nullable List<Integer> equalityIds) {
    boolean fits(ContentFile file) {
      return partition.equals(file.partition())
          && content == file.content()
          && specId == file.specId()
          && format.equals(file.format())
          && Objects.equals(equalityIds, file.equalityIds());
    }
  }

  private final List<Shared> shared = new ArrayList<>();
  private final Map<Shared, Integer> numbers = new HashMap<>();
  private int lastNumber = NOT_SHARED;

  /** Appends the record's length and then the record. */
  void write(ContentFile file, byte[] path, Spool spool) {
    int number = numberOf(file);
    ByteBuffer out = spool.reserve(FIXED_BYTES + path.length + variableBytes(file, number));
    int start = out.position();
    out.putInt(0)
        .putInt(number)
        .putInt(path.length)
        .put(path)
        .putLong(file.recordCount())
        .putLong(file.sizeBytes())
        .putLong(file.dataSequenceNumber());
    putNumber(out, file.fileSequenceNumber());
    putNumber(out, file.firstRowId());
    putNumber(out, file.contentOffset());
    putNumber(out, file.contentSizeBytes());
    putText(out, file.referencedDataFile());
    putList(
        out,
        file.statistics(),
        column -> {
          out.putInt(column.columnId());
          Stream.of(column.sizeBytes(), column.valueCount(), column.nullCount(), column.nanCount())
              .forEach(count -> putNumber(out, count));
          putText(out, column.lowerBound());
          putText(out, column.upperBound());
        });
    if (number == NOT_SHARED) {
      putText(out, file.content().name());
      putText(out, file.format());
      out.putInt(file.specId()).putInt(file.partition().size());
      file.partition()
          .forEach(
              (name, value) -> {
                putText(out, name);
                putText(out, value);
              });
      putList(out, file.equalityIds(), out::putInt);
    }
    out.putInt(start, out.position() - start - Integer.BYTES);
  }

  /** Reads a record whose length has been taken. */
  ContentFile read(ByteBuffer in) {
    int number = in.getInt();
    String path = requireNonNull(text(in));
    long recordCount = in.getLong();
    long sizeBytes = in.getLong();
    long dataSequence = in.getLong();
    Long fileSequence = number(in);
    Long firstRowId = number(in);
    Long contentOffset = number(in);
    Long contentSize = number(in);
    String referenced = text(in);
    List<ColumnStatistics> statistics =
        list(
            in,
            () ->
                new ColumnStatistics(
                    in.getInt(),
                    number(in),
                    number(in),
                    number(in),
                    number(in),
                    text(in),
                    text(in)));
    Shared common = number == NOT_SHARED ? readShared(in) : shared.get(number);
    return new ContentFile(
        path,
        common.content(),
        common.format(),
        common.specId(),
        common.partition(),
        recordCount,
        sizeBytes,
        dataSequence,
        fileSequence,
        firstRowId,
        common.equalityIds(),
        referenced,
        contentOffset,
        contentSize,
        null,
        statistics);
  }

  private int numberOf(ContentFile file) {
    if (lastNumber == NOT_SHARED || !shared.get(lastNumber).fits(file)) {
      Shared common =
          new Shared(
              file.content(), file.format(), file.specId(), file.partition(), file.equalityIds());
      lastNumber = numbers.getOrDefault(common, NOT_SHARED);
      if (lastNumber == NOT_SHARED && shared.size() < MAX_SHARED) {
        lastNumber = shared.size();
        numbers.put(common, lastNumber);
        shared.add(common);
      }
    }
    return lastNumber;
  }

  private static Shared readShared(ByteBuffer in) {
    Content content = Content.valueOf(requireNonNull(text(in)));
    String format = requireNonNull(text(in));
    int specId = in.getInt();
    Map<String, @Nullable String> partition = new LinkedHashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      partition.put(requireNonNull(text(in)), text(in));
    }
    return new Shared(
        content, format, specId, Collections.unmodifiableMap(partition), list(in, in::getInt));
  }

  /** An upper bound on all that is not of fixed size, but for the path. */
  private static int variableBytes(ContentFile file, int number) {
    int bytes = maxBytes(file.referencedDataFile());
    if (file.statistics() != null) {
      for (ColumnStatistics column : file.statistics()) {
        bytes += 40 + maxBytes(column.lowerBound()) + maxBytes(column.upperBound());
      }
    }
    if (number == NOT_SHARED) {
      bytes +=
          maxBytes(file.format())
              + (file.equalityIds() == null ? 0 : Integer.BYTES * file.equalityIds().size());
      bytes +=
          file.partition().entrySet().stream()
              .mapToInt(value -> maxBytes(value.getKey()) + maxBytes(value.getValue()))
              .sum();
    }
    return bytes;
  }

  private static int maxBytes(@Nullable String text) {
    return Integer.BYTES + (text == null ? 0 : 3 * text.length());
  }

  private static void putNumber(ByteBuffer out, @Nullable Long value) {
    out.put((byte) (value == null ? 0 : 1));
    if (value != null) {
      out.putLong(value);
    }
  }

  private static @Nullable Long number(ByteBuffer in) {
    return in.get() == 0 ? null : in.getLong();
  }

  private static void putText(ByteBuffer out, @Nullable String text) {
    if (text == null) {
      out.putInt(-1);
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      out.putInt(bytes.length).put(bytes);
    }
  }

  private static @Nullable String text(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0) {
      return null;
    }
    in.position(in.position() + length);
    return new String(in.array(), in.arrayOffset() + in.position() - length, length, UTF_8);
  }

  private static <T> void putList(ByteBuffer out, @Nullable List<T> list, Consumer<T> writer) {
    out.putInt(list == null ? -1 : list.size());
    if (list != null) {
      list.forEach(writer);
    }
  }

  private static <T> @Nullable List<T> list(ByteBuffer in, Supplier<T> reader) {
    int size = in.getInt();
    return size < 0 ? null : Stream.generate(reader).limit(size).toList();
  }
}
