package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.util.LinkedHashSet;
import java.util.Set;

/** Lets later work go on after a failure, and reports all failures at the end. */
final class Failures {
  private final Set<String> messages = new LinkedHashSet<>();

  void note(Runnable work) {
    try {
      work.run();
    } catch (SnapfeedException e) {
      messages.add(String.valueOf(e.getMessage()));
    }
  }

  void throwIfAny() {
    if (!messages.isEmpty()) {
      throw new ActionRequiredException(String.join("\n", messages));
    }
  }
}
