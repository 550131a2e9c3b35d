package io.snapfeed.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.HashChain;
import java.util.HexFormat;

/** Stands for a path where that is too long to keep, or not safe to use as a name. */
record PathDigest(String hex) {
  static final int LENGTH = 24;

  static PathDigest of(String path) {
    return new PathDigest(HashChain.hash(path.getBytes(UTF_8)).substring(0, LENGTH));
  }

  long asLong() {
    return HexFormat.fromHexDigitsToLong(hex, 0, 2 * Long.BYTES);
  }
}
