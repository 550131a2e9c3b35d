package io.snapfeed.cli.rows;

/** Opens to the fuzzer how {@code tail --rows} prints a record. */
public final class PrintedRows {
  private PrintedRows() {}

  public static String line(byte[] json) {
    return ChangeLines.of(ChangeLines.envelope(json));
  }
}
