package io.snapfeed.iceberg.data;

import io.snapfeed.error.ActionRequiredException;

/** A data or delete file is there, but its bytes cannot be used. */
public final class UndecodableFileException extends ActionRequiredException {
  private final String problem;

  UndecodableFileException(String problem, String remedy) {
    super(problem + " " + remedy);
    this.problem = problem;
  }

  /** The message without the remedy, which is the one for row changes. */
  public String problem() {
    return problem;
  }
}
