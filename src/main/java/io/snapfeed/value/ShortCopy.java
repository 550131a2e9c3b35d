package io.snapfeed.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Copies the few bytes of a value, for which {@link System#arraycopy} takes long to get going. */
final class ShortCopy {
  /** It may overwrite so many bytes after the copy, which the target must have. */
  static final int SLACK_BYTES = 2 * Long.BYTES;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private ShortCopy() {}

  static void copy(byte[] source, int from, byte[] target, int to, int length) {
    if (length <= SLACK_BYTES && from <= source.length - SLACK_BYTES) {
      WORDS.set(target, to, (long) WORDS.get(source, from));
      WORDS.set(target, to + Long.BYTES, (long) WORDS.get(source, from + Long.BYTES));
    } else {
      System.arraycopy(source, from, target, to, length);
    }
  }
}
