package io.snapfeed.concurrent;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Does a few pieces of work side by side, and hands their results on in order. For one thread. */
public final class OrderedWork<T> implements AutoCloseable {
  private final Executor helpers;
  private final int width;
  private final Consumer<T> sink;
  private final Deque<Prefetch<T>> begun = new ArrayDeque<>();

  /** The sink runs on the caller's thread. */
  public OrderedWork(Executor helpers, int width, Consumer<T> sink) {
    this.helpers = helpers;
    this.width = width;
    this.sink = sink;
  }

  /**
   * Waits while as many pieces as the width are unfinished. It throws what an earlier one threw.
   */
  public void submit(Supplier<T> work) {
    drainTo(width - 1);
    begun.add(Prefetch.start(helpers, work, unused -> {}));
  }

  /** Waits for all that was submitted. */
  public void finish() {
    drainTo(0);
  }

  @Override
  public void close() {
    begun.forEach(Prefetch::cancel);
  }

  private void drainTo(int size) {
    while (begun.size() > size) {
      sink.accept(begun.removeFirst().get());
    }
  }
}
