package io.snapfeed.iceberg.data;

/** The bytes of a file from a start up to an end. */
record ByteRange(long start, long end) {
  long length() {
    return end - start;
  }

  boolean holds(long position) {
    return position >= start && position < end;
  }
}
