package io.snapfeed.iceberg.data;

/** Who turns the pages of Parquet files into rows. Both give the same rows. */
public enum ParquetDecoding {
  /** Flat columns of the usual types and encodings are decoded here, and the rest by Iceberg. */
  DIRECT,

  /** Iceberg's reader decodes every column. */
  ICEBERG
}
