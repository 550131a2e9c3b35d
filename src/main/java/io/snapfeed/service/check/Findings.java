package io.snapfeed.service.check;

import io.snapfeed.error.SnapfeedException;
import java.util.function.Consumer;

/** What {@code check} has found, printed as it comes. */
public final class Findings {
  public enum Result {
    OK,
    WARNING,
    FAILED
  }

  public record Finding(String subject, Result result, String message) {}

  private final Consumer<Finding> printer;
  private int failures;

  public Findings(Consumer<Finding> printer) {
    this.printer = printer;
  }

  public void ok(String subject, String message) {
    printer.accept(new Finding(subject, Result.OK, message));
  }

  public void warn(String subject, String message) {
    printer.accept(new Finding(subject, Result.WARNING, message));
  }

  void fail(String subject, String message) {
    failures++;
    printer.accept(new Finding(subject, Result.FAILED, message));
  }

  /** Runs a step, and notes its failure. Returns whether it passed. */
  boolean attempt(String subject, Runnable step) {
    try {
      step.run();
      return true;
    } catch (SnapfeedException e) {
      fail(subject, String.valueOf(e.getMessage()));
      return false;
    }
  }

  public int failures() {
    return failures;
  }
}
