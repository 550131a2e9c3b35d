package io.snapfeed.archive.store;

import io.snapfeed.error.CorruptLogException;

/** The refusal of an object that is larger than any that the feed writes. */
final class Oversize {
  private Oversize() {}

  static CorruptLogException of(String location, int maxBytes) {
    return new CorruptLogException(
        location + " is corrupt: it is larger than the limit of " + maxBytes + " bytes.");
  }
}
