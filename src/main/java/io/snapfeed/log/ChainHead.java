package io.snapfeed.log;

import io.snapfeed.codec.HashChain;

/**
 * The last record of a table's chain, which vouches for all before it.
 *
 * @param hash SHA-256 of the record's value as stored, in lowercase hex
 */
public record ChainHead(long sequence, String hash) {

  public static ChainHead of(long sequence, byte[] storedValue) {
    return new ChainHead(sequence, HashChain.hash(storedValue));
  }

  /** Whichever is further along. */
  public ChainHead latest(ChainHead other) {
    return other.sequence > sequence ? other : this;
  }
}
