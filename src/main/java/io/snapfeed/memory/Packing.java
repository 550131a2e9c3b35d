package io.snapfeed.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers and texts in few bytes, for data that is never stored. The buffers must have arrays, and
 * room for what is put.
 */
public final class Packing {
  /** Any number takes at most so many bytes, even if it may be absent. */
  public static final int MAX_NUMBER_BYTES = 11;

  private Packing() {}

  /** Seven bits go into each byte, so a negative number takes ten. */
  public static void putNumber(ByteBuffer out, long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  public static long number(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public static void putOptional(ByteBuffer out, @Nullable Long value) {
    out.put((byte) (value == null ? 0 : 1));
    if (value != null) {
      putNumber(out, value);
    }
  }

  public static @Nullable Long optional(ByteBuffer in) {
    return in.get() == 0 ? null : number(in);
  }

  public static int maxBytes(@Nullable String text) {
    return MAX_NUMBER_BYTES + (text == null ? 0 : 3 * text.length());
  }

  public static void putText(ByteBuffer out, @Nullable String text) {
    if (text == null) {
      out.put((byte) 0);
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      putNumber(out, bytes.length + 1L);
      out.put(bytes);
    }
  }

  public static @Nullable String text(ByteBuffer in) {
    int length = (int) number(in) - 1;
    if (length < 0) {
      return null;
    }
    in.position(in.position() + length);
    return new String(in.array(), in.arrayOffset() + in.position() - length, length, UTF_8);
  }
}
