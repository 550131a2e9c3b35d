package io.snapfeed.rows;

/** What a row change does to a copy of the table. */
public enum RowOp {
  CREATE("c"),
  UPDATE("u"),
  DELETE("d"),
  /** A row of a first or repeated full read. */
  READ("r"),
  /** Forget all rows. */
  TRUNCATE("t");

  private final String code;

  RowOp(String code) {
    this.code = code;
  }

  /** Debezium's letter. */
  @Override
  public String toString() {
    return code;
  }
}
