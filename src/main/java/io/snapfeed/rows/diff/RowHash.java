package io.snapfeed.rows.diff;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.SecureRandom;

/**
 * Hashes of rows. Each process has its own seed, so that nobody can write two rows that pass for
 * equal.
 */
final class RowHash {
  private static final long SEED = new SecureRandom().nextLong();
  private static final Hasher128 WIDE = Hashing.xxh3_128(SEED);
  private static final Hasher64 BRIEF = Hashing.xxh3_64(SEED);

  private RowHash() {}

  /** Of the start of an array. It is wide enough to stand for those bytes. */
  static HashValue128 of(byte[] row, int length) {
    return WIDE.hashBytesTo128Bits(row, 0, length);
  }

  static long brief(byte[] row, int length) {
    return BRIEF.hashBytesToLong(row, 0, length);
  }
}
