package io.snapfeed.replay.files;

import static io.snapfeed.memory.Packing.maxBytes;
import static io.snapfeed.memory.Packing.number;
import static io.snapfeed.memory.Packing.optional;
import static io.snapfeed.memory.Packing.putNumber;
import static io.snapfeed.memory.Packing.putOptional;
import static io.snapfeed.memory.Packing.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.memory.Packing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Packs a file into one small array, so that a million of them fit in a modest heap. What files
 * have in common is kept once, here: the start of their paths, their format and their partition
 * fields' names.
 *
 * <p>An array starts with the file's identity: how much of the stem its path shares (two bytes),
 * the length of the rest (four), that rest, and the content offset (eight). Only one thread may
 * pack; any may unpack afterwards.
 */
public final class FilePacker {
  private static final int PATH_START = Short.BYTES + Integer.BYTES;
  private static final VarHandle SHORTS =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final long NO_OFFSET = Long.MIN_VALUE;

  /** For the longest run of numbers between two texts. */
  private static final int NUMBER_BYTES = 5 * Packing.MAX_NUMBER_BYTES;

  private record Shape(
      Content content,
      String format,
      int specId,
      List<String> partitionFields,
      @Nullable List<Integer> equalityIds) {
    boolean fits(ContentFile file) {
      return content == file.content()
          && specId == file.specId()
          && format.equals(file.format())
          && Objects.equals(equalityIds, file.equalityIds())
          && partitionFields.size() == file.partition().size()
          && hasAllFields(file.partition());
    }

    /** Without the key set, which a new map would first have to make. */
    private boolean hasAllFields(Map<String, @Nullable String> partition) {
      for (String field : partitionFields) {
        if (!partition.containsKey(field)) {
          return false;
        }
      }
      return true;
    }
  }

  private final Map<Shape, Integer> shapeNumbers = new HashMap<>();
  private final List<Shape> shapes = new ArrayList<>();
  private int lastShape;
  private int sharedByAll = Short.MAX_VALUE;
  private byte[] stem = new byte[0];
  private ByteBuffer out = ByteBuffer.allocate(1024);

  byte[] pack(ContentFile file) {
    byte[] path = file.path().getBytes(UTF_8);
    if (shapes.isEmpty()) {
      stem = Arrays.copyOf(path, Math.min(path.length, Short.MAX_VALUE));
    }
    int mismatch = Arrays.mismatch(stem, path);
    int shared = mismatch < 0 ? stem.length : mismatch;
    sharedByAll = Math.min(sharedByAll, shared);
    out.clear();
    reserve(PATH_START + path.length + Long.BYTES + Packing.MAX_NUMBER_BYTES + NUMBER_BYTES);
    out.putShort((short) shared)
        .putInt(path.length - shared)
        .put(path, shared, path.length - shared);
    out.putLong(requireNonNullElse(file.contentOffset(), NO_OFFSET));
    putNumber(out, shapeNumber(file));
    for (String field : shapes.get(lastShape).partitionFields()) {
      putText(file.partition().get(field));
    }
    putNumber(out, file.recordCount());
    putNumber(out, file.sizeBytes());
    putNumber(out, file.dataSequenceNumber());
    putOptional(out, file.fileSequenceNumber());
    putOptional(out, file.firstRowId());
    putText(file.referencedDataFile());
    putOptional(out, file.contentSizeBytes());
    putText(file.statistics() == null ? null : new String(Json.write(file.statistics()), UTF_8));
    return Arrays.copyOf(out.array(), out.position());
  }

  ContentFile unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed);
    int shared = in.getShort();
    byte[] path = Arrays.copyOf(stem, shared + in.getInt());
    in.get(path, shared, path.length - shared);
    long offset = in.getLong();
    Shape shape = shapes.get((int) number(in));
    Map<String, @Nullable String> partition = new LinkedHashMap<>(4);
    shape.partitionFields().forEach(field -> partition.put(field, text(in)));
    return new ContentFile(
        new String(path, UTF_8),
        shape.content(),
        shape.format(),
        shape.specId(),
        Collections.unmodifiableMap(partition),
        /* recordCount= */ number(in),
        /* sizeBytes= */ number(in),
        /* dataSequenceNumber= */ number(in),
        /* fileSequenceNumber= */ optional(in),
        /* firstRowId= */ optional(in),
        shape.equalityIds(),
        /* referencedDataFile= */ text(in),
        offset == NO_OFFSET ? null : offset,
        /* contentSizeBytes= */ optional(in),
        /* previousDataSequenceNumber= */ null,
        statistics(text(in)));
  }

  /** A list that unpacks each file when asked for it. */
  List<ContentFile> view(List<byte[]> packed) {
    return new LazyList<>(packed.size(), index -> unpack(packed.get(index)));
  }

  /** Where in an ordered list the first file with this identity is, or would be. */
  int firstIndexOf(byte[] file, List<byte[]> ordered) {
    return -1
        - Collections.binarySearch(
            ordered, file, (listed, wanted) -> compareIdentity(listed, wanted) < 0 ? -1 : 1);
  }

  /** Orders files by the bytes of their paths, and then by content offset. */
  int compareIdentity(byte[] left, byte[] right) {
    int byShare = Integer.compare(shared(left), shared(right));
    if (byShare != 0) {
      return byShare < 0 ? compareWithStem(left) : -compareWithStem(right);
    }
    int leftEnd = pathEnd(left);
    int rightEnd = pathEnd(right);
    int byPath = Arrays.compareUnsigned(left, PATH_START, leftEnd, right, PATH_START, rightEnd);
    return byPath != 0
        ? byPath
        : Long.compare(
            ByteBuffer.wrap(left).getLong(leftEnd), ByteBuffer.wrap(right).getLong(rightEnd));
  }

  /** Compares a path with any that follows the stem further. */
  private int compareWithStem(byte[] packed) {
    return pathEnd(packed) == PATH_START
        ? -1
        : Byte.compareUnsigned(packed[PATH_START], stem[shared(packed)]);
  }

  /** Fills an array with the path of the file at an offset, from a byte on, and then with zeros. */
  void copyPath(byte[] page, int offset, int from, byte[] into) {
    int shared = (short) SHORTS.get(page, offset);
    int ofStem = Math.min(into.length, Math.max(0, shared - from));
    if (ofStem > 0) {
      System.arraycopy(stem, from, into, 0, ofStem);
    }
    int skipped = Math.max(0, from - shared);
    int own = Math.min(into.length - ofStem, (int) INTS.get(page, offset + Short.BYTES) - skipped);
    if (own > 0) {
      System.arraycopy(page, offset + PATH_START + skipped, into, ofStem, own);
    }
    Arrays.fill(into, ofStem + Math.max(0, own), into.length, (byte) 0);
  }

  /** How many bytes all paths that were packed begin with. */
  int sharedByAll() {
    return sharedByAll;
  }

  /** How many bytes of its path the file shares with the first that was packed. */
  private static int shared(byte[] packed) {
    return (short) SHORTS.get(packed, 0);
  }

  private static int pathEnd(byte[] packed) {
    return PATH_START + (int) INTS.get(packed, Short.BYTES);
  }

  private int shapeNumber(ContentFile file) {
    if (shapes.isEmpty() || !shapes.get(lastShape).fits(file)) {
      Shape shape =
          new Shape(
              file.content(),
              file.format(),
              file.specId(),
              List.copyOf(file.partition().keySet()),
              file.equalityIds());
      lastShape =
          shapeNumbers.computeIfAbsent(
              shape,
              added -> {
                shapes.add(added);
                return shapes.size() - 1;
              });
    }
    return lastShape;
  }

  private void reserve(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(2 * (out.position() + bytes)).put(out.flip());
    }
  }

  /** Leaves room for all numbers that may follow. */
  private void putText(@Nullable String text) {
    reserve(maxBytes(text) + NUMBER_BYTES);
    Packing.putText(out, text);
  }

  private static @Nullable List<ColumnStatistics> statistics(@Nullable String json) {
    return json == null
        ? null
        : List.of(Json.read(json.getBytes(UTF_8), ColumnStatistics[].class, "A file's statistics"));
  }
}
