package io.snapfeed.iceberg.diff;

import static io.snapfeed.memory.Packing.MAX_NUMBER_BYTES;
import static io.snapfeed.memory.Packing.maxBytes;
import static io.snapfeed.memory.Packing.number;
import static io.snapfeed.memory.Packing.optional;
import static io.snapfeed.memory.Packing.putNumber;
import static io.snapfeed.memory.Packing.putOptional;
import static io.snapfeed.memory.Packing.putText;
import static io.snapfeed.memory.Packing.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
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

/**
 * The form of files in a spool, in which each is told by how it differs from the one before. It is
 * never stored, so it is free to change. For one thread.
 */
final class FileRecords {
  private static final int FIXED_BYTES = 16 * MAX_NUMBER_BYTES;
  private static final int MAX_NUMBERED = 4096;

  // What a record says of its shared fields, unless it has their number.
  private static final int AS_BEFORE = 0;
  private static final int SPELLED_OUT = 1;
  private static final int FIRST_NUMBER = 2;

  private final List<Shared> numbered = new ArrayList<>();
  private final Map<Shared, Integer> numbers = new HashMap<>();
  private @Nullable Shared lastShared;
  private byte[] lastPath = new byte[0];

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

  /** Appends the record's length and then the record. */
  void write(ContentFile file, byte[] path, Spool spool) {
    int number = numberOf(file);
    int mismatch = Arrays.mismatch(lastPath, path);
    int kept = mismatch < 0 ? path.length : mismatch;
    lastPath = path;
    ByteBuffer out = spool.reserve(FIXED_BYTES + path.length + variableBytes(file, number));
    int start = out.position();
    out.putInt(0);
    putNumber(out, kept);
    putNumber(out, path.length - kept);
    out.put(path, kept, path.length - kept);
    putNumber(out, number);
    if (number == SPELLED_OUT) {
      putShared(out, file);
    }
    putNumber(out, file.recordCount());
    putNumber(out, file.sizeBytes());
    putNumber(out, file.dataSequenceNumber());
    putOptional(out, file.fileSequenceNumber());
    putOptional(out, file.firstRowId());
    putText(out, file.referencedDataFile());
    putOptional(out, file.contentOffset());
    putOptional(out, file.contentSizeBytes());
    putList(out, file.statistics(), column -> putStatistics(out, column));
    out.putInt(start, out.position() - start - Integer.BYTES);
  }

  /** Reads or skips each record of a spool in turn. */
  final class Reader {
    private final Spool.Reader spool;
    private byte[] path = new byte[0];
    private int pathLength;
    private @Nullable Shared shared;

    Reader(Spool.Reader spool) {
      this.spool = spool;
    }

    void skip() {
      int length = spool.next(Integer.BYTES).getInt();
      ByteBuffer in = spool.next(length);
      int end = in.position() + length;
      readDifferences(in);
      in.position(end);
    }

    ContentFile read() {
      ByteBuffer in = spool.next(spool.next(Integer.BYTES).getInt());
      Shared common = readDifferences(in);
      return new ContentFile(
          new String(path, 0, pathLength, UTF_8),
          common.content(),
          common.format(),
          common.specId(),
          common.partition(),
          /* recordCount= */ number(in),
          /* sizeBytes= */ number(in),
          /* dataSequenceNumber= */ number(in),
          /* fileSequenceNumber= */ optional(in),
          /* firstRowId= */ optional(in),
          common.equalityIds(),
          /* referencedDataFile= */ text(in),
          /* contentOffset= */ optional(in),
          /* contentSizeBytes= */ optional(in),
          /* previousDataSequenceNumber= */ null,
          list(in, () -> statistics(in)));
    }

    /** The part that later records rest on. */
    private Shared readDifferences(ByteBuffer in) {
      int kept = (int) number(in);
      pathLength = kept + (int) number(in);
      if (pathLength > path.length) {
        path = Arrays.copyOf(path, 2 * pathLength);
      }
      in.get(path, kept, pathLength - kept);
      int number = (int) number(in);
      if (number != AS_BEFORE) {
        shared = number == SPELLED_OUT ? shared(in) : numbered.get(number - FIRST_NUMBER);
      }
      return requireNonNull(shared);
    }
  }

  private int numberOf(ContentFile file) {
    if (lastShared != null && lastShared.fits(file)) {
      return AS_BEFORE;
    }
    lastShared =
        new Shared(
            file.content(), file.format(), file.specId(), file.partition(), file.equalityIds());
    if (numbered.size() < MAX_NUMBERED
        && numbers.putIfAbsent(lastShared, FIRST_NUMBER + numbered.size()) == null) {
      numbered.add(lastShared);
    }
    return numbers.getOrDefault(lastShared, SPELLED_OUT);
  }

  private static void putShared(ByteBuffer out, ContentFile file) {
    putText(out, file.content().name());
    putText(out, file.format());
    putNumber(out, file.specId());
    putNumber(out, file.partition().size());
    file.partition()
        .forEach(
            (name, value) -> {
              putText(out, name);
              putText(out, value);
            });
    putList(out, file.equalityIds(), out::putInt);
  }

  private static Shared shared(ByteBuffer in) {
    Content content = Content.valueOf(requireNonNull(text(in)));
    String format = requireNonNull(text(in));
    int specId = (int) number(in);
    Map<String, @Nullable String> partition = new LinkedHashMap<>();
    for (long left = number(in); left > 0; left--) {
      partition.put(requireNonNull(text(in)), text(in));
    }
    return new Shared(
        content, format, specId, Collections.unmodifiableMap(partition), list(in, in::getInt));
  }

  private static void putStatistics(ByteBuffer out, ColumnStatistics column) {
    putNumber(out, column.columnId());
    putOptional(out, column.sizeBytes());
    putOptional(out, column.valueCount());
    putOptional(out, column.nullCount());
    putOptional(out, column.nanCount());
    putText(out, column.lowerBound());
    putText(out, column.upperBound());
  }

  private static ColumnStatistics statistics(ByteBuffer in) {
    return new ColumnStatistics(
        (int) number(in),
        optional(in),
        optional(in),
        optional(in),
        optional(in),
        text(in),
        text(in));
  }

  /** An upper bound on all but the path and the numbers that any record has. */
  private static int variableBytes(ContentFile file, int number) {
    int bytes = maxBytes(file.referencedDataFile());
    if (file.statistics() != null) {
      for (ColumnStatistics column : file.statistics()) {
        bytes +=
            5 * MAX_NUMBER_BYTES + maxBytes(column.lowerBound()) + maxBytes(column.upperBound());
      }
    }
    if (number == SPELLED_OUT) {
      bytes +=
          maxBytes(file.content().name())
              + maxBytes(file.format())
              + (file.equalityIds() == null ? 0 : Integer.BYTES * file.equalityIds().size());
      bytes +=
          file.partition().entrySet().stream()
              .mapToInt(value -> maxBytes(value.getKey()) + maxBytes(value.getValue()))
              .sum();
    }
    return bytes;
  }

  private static <T> void putList(ByteBuffer out, @Nullable List<T> list, Consumer<T> writer) {
    putNumber(out, list == null ? 0 : list.size() + 1L);
    if (list != null) {
      list.forEach(writer);
    }
  }

  private static <T> @Nullable List<T> list(ByteBuffer in, Supplier<T> reader) {
    long size = number(in) - 1;
    return size < 0 ? null : Stream.generate(reader).limit(size).toList();
  }
}
