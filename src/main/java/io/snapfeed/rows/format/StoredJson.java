package io.snapfeed.rows.format;

/** Turns the key or value of a stored row change into JSON. */
@FunctionalInterface
public interface StoredJson {
  /** For the formats that are JSON already. */
  StoredJson AS_IS = stored -> stored;

  byte[] of(byte[] stored);
}
