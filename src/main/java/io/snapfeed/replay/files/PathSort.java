package io.snapfeed.replay.files;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * A stable sort of packed files by identity. Comparing a million files with each other mostly waits
 * for memory. So it sorts numbers, each made of a {@link PathKey} and the file's index, and does so
 * again, further along the paths, wherever keys are equal.
 *
 * <p>A replay takes twice the CPU time with {@code Arrays.parallelSort} and comparisons.
 */
final class PathSort {
  /** A group this small stays in the processor's cache, and is left to comparisons. */
  private static final int SMALL_GROUP = 256;

  /** So are paths that are equal, or alike for this long. */
  private static final int MAX_ROUNDS = 24;

  /** A group this large is worth other cores. */
  private static final int LARGE_GROUP = 1 << 14;

  private static final int DIGIT_BITS = 11;

  private final PackedList files;
  private final FilePacker packer;
  private final int indexBits;
  private final long[] numbers;

  private PathSort(PackedList files, FilePacker packer) {
    this.files = files;
    this.packer = packer;
    this.indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(files.size());
    this.numbers = new long[files.size()];
    Arrays.setAll(numbers, index -> index);
  }

  /** The files' indexes, in the order of the files. */
  static int[] order(PackedList files, FilePacker packer) {
    PathSort sort = new PathSort(files, packer);
    sort.sort(0, files.size(), packer.sharedByAll(), MAX_ROUNDS);
    int[] order = new int[files.size()];
    Arrays.setAll(order, sort::indexAt);
    return order;
  }

  /** Sorts a group whose paths agree before {@code depth}. */
  private void sort(int from, int to, int depth, int roundsLeft) {
    if (to - from <= SMALL_GROUP || roundsLeft == 0) {
      sortByComparing(from, to);
      return;
    }
    boolean isLarge = to - from >= LARGE_GROUP;
    PathKey.Survey survey = new PathKey.Survey();
    forEachStretch(from, to, depth, (stretch, place) -> survey.add(stretch));
    PathKey key = survey.key(Long.SIZE - 1 - indexBits);
    forEachStretch(
        from,
        to,
        depth,
        (stretch, place) -> numbers[place] = key.of(stretch) << indexBits | indexAt(place));
    if (isLarge) {
      sortByKey(from, to);
    } else {
      Arrays.sort(numbers, from, to);
    }
    int[] starts =
        IntStream.rangeClosed(from, to)
            .filter(
                i -> i == from || i == to || numbers[i] >> indexBits != numbers[i - 1] >> indexBits)
            .toArray();
    range(0, starts.length - 1, isLarge)
        .filter(group -> starts[group + 1] - starts[group] > 1)
        .forEach(
            group -> sort(starts[group], starts[group + 1], depth + key.length(), roundsLeft - 1));
  }

  private void sortByComparing(int from, int to) {
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    record Indexed(int index, byte[] file) {}

    Indexed[] group = new Indexed[to - from];
    Arrays.setAll(group, i -> new Indexed(indexAt(from + i), files.get(indexAt(from + i))));
    Arrays.sort(group, Comparator.comparing(Indexed::file, packer::compareIdentity));
    for (int i = 0; i < group.length; i++) {
      numbers[from + i] = group[i].index();
    }
  }

  /** A radix sort, which keeps the order of equal keys. The JDK's takes five times as long. */
  private void sortByKey(int from, int to) {
    long[] source = Arrays.copyOfRange(numbers, from, to);
    for (int shift = indexBits; shift < Long.SIZE - 1; shift += DIGIT_BITS) {
      int[] next = new int[(1 << DIGIT_BITS) + 1];
      for (long number : source) {
        next[digit(number, shift) + 1]++;
      }
      next[0] = from;
      for (int digit = 1; digit < next.length; digit++) {
        next[digit] += next[digit - 1];
      }
      for (long number : source) {
        numbers[next[digit(number, shift)]++] = number;
      }
      System.arraycopy(numbers, from, source, 0, source.length);
    }
  }

  private static int digit(long number, int shift) {
    return (int) (number >>> shift) & ((1 << DIGIT_BITS) - 1);
  }

  /** Visits the paths of a group from a depth on, with their places. The array is reused. */
  private void forEachStretch(int from, int to, int depth, ObjIntConsumer<byte[]> visitor) {
    int chunks = (to - from + LARGE_GROUP - 1) / LARGE_GROUP;
    range(0, chunks, chunks > 1)
        .forEach(
            chunk -> {
              byte[] stretch = new byte[PathKey.STRETCH_BYTES];
              int first = from + chunk * LARGE_GROUP;
              for (int place = first; place < Math.min(to, first + LARGE_GROUP); place++) {
                packer.copyPath(
                    files.pageOf(indexAt(place)), files.offsetOf(indexAt(place)), depth, stretch);
                visitor.accept(stretch, place);
              }
            });
  }

  private int indexAt(int place) {
    return (int) (numbers[place] & ((1L << indexBits) - 1));
  }

  private static IntStream range(int from, int to, boolean inParallel) {
    return inParallel ? IntStream.range(from, to).parallel() : IntStream.range(from, to);
  }
}
