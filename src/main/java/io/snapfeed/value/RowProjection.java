package io.snapfeed.value;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes some fields out of rows, as a key is taken. Safe for use by many threads. */
public final class RowProjection {
  private final RowField whole;
  private final RowField part;

  /** For each field of the part, its place in the whole. */
  private final int[] places;

  private final @Nullable RowProjection[] inner;
  private final int fieldsNeeded;

  /** The part is what {@link RowField#select} made of the whole. */
  public RowProjection(RowField whole, RowField part) {
    this.whole = whole;
    this.part = part;
    List<Integer> ids = whole.children().stream().map(RowField::id).toList();
    this.places = part.children().stream().map(RowField::id).mapToInt(ids::indexOf).toArray();
    this.fieldsNeeded = IntStream.of(places).max().orElse(-1) + 1;
    this.inner = new RowProjection[places.length];
    for (int i = 0; i < places.length; i++) {
      RowField field = whole.child(places[i]);
      inner[i] = field.equals(part.child(i)) ? null : new RowProjection(field, part.child(i));
    }
  }

  public RowField type() {
    return part;
  }

  /** The writer is only used as a buffer, and must be empty. */
  public byte[] apply(byte[] row, RowWriter buffer) {
    write(new RowReader(row), buffer);
    return buffer.take();
  }

  private void write(RowReader in, RowWriter out) {
    if (!in.readPresence()) {
      out.writeNull();
      return;
    }
    int[] offsets = new int[fieldsNeeded];
    for (int i = 0; i < fieldsNeeded; i++) {
      offsets[i] = in.position();
      in.skip(whole.child(i));
    }
    out.beginStruct();
    for (int i = 0; i < places.length; i++) {
      in.seek(offsets[places[i]]);
      RowProjection nested = inner[i];
      if (nested == null) {
        in.copy(part.child(i), out);
      } else {
        nested.write(in, out);
      }
    }
  }
}
