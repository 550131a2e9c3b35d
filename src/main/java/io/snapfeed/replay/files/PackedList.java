package io.snapfeed.replay.files;

import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;

/**
 * Packed files, laid end to end in pages, each after its length. A million small arrays would cost
 * more to collect than to make. One thread may add; any may read afterwards, and gets a copy.
 */
final class PackedList extends AbstractList<byte[]> implements RandomAccess {
  private static final int FIRST_PAGE_BYTES = 4 << 10;

  /** In a heap of up to 2 GB, G1 gives such a page a region of its own and never copies it. */
  private static final int MAX_PAGE_BYTES = (1 << 20) - 64;

  private final List<ByteBuffer> pages = new ArrayList<>();
  private ByteBuffer lastPage = ByteBuffer.allocate(0);

  /** Each file's page and, in the low half, its offset. */
  private long[] places = new long[0];

  private int size;
  private long storedFiles;

  @Override
  public boolean add(byte[] file) {
    int bytes = Integer.BYTES + file.length;
    if (lastPage.remaining() < bytes) {
      long grown = pages.isEmpty() ? FIRST_PAGE_BYTES : 4L * lastPage.capacity();
      lastPage = ByteBuffer.allocate(Math.max(bytes, (int) Math.min(MAX_PAGE_BYTES, grown)));
      pages.add(lastPage);
    }
    if (size == places.length) {
      places = Arrays.copyOf(places, size + size / 2 + 16);
    }
    places[size++] = ((pages.size() - 1L) << Integer.SIZE) | lastPage.position();
    lastPage.putInt(file.length).put(file);
    storedFiles++;
    return true;
  }

  @Override
  public byte[] get(int index) {
    long place = places[Objects.checkIndex(index, size)];
    ByteBuffer page = pages.get((int) (place >>> Integer.SIZE));

    byte[] file = new byte[page.getInt((int) place)];
    page.get((int) place + Integer.BYTES, file);
    return file;
  }

  /** The array in which a file lies, from its {@link #offsetOf} on. It spares the copy. */
  byte[] pageOf(int index) {
    return pages.get((int) (places[index] >>> Integer.SIZE)).array();
  }

  int offsetOf(int index) {
    return (int) places[index] + Integer.BYTES;
  }

  @Override
  public int size() {
    return size;
  }

  /** Keeps only the files at these indexes, in this order. */
  void select(int[] indexes) {
    long[] selected = new long[indexes.length];
    for (int i = 0; i < indexes.length; i++) {
      selected[i] = places[indexes[i]];
    }
    places = selected;
    size = indexes.length;
  }

  /** This list, or a copy without the files that were left out once they take a third of it. */
  PackedList compacted() {
    if (storedFiles <= size + size / 2L) {
      return this;
    }
    PackedList copy = new PackedList();
    forEach(copy::add);
    return copy;
  }
}
