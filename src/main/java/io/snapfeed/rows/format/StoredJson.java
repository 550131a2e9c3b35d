package io.snapfeed.rows.format;

/** Turns the key or value of a stored row change into JSON. */
@FunctionalInterface
public interface StoredJson {
  byte[] of(byte[] stored);
}
