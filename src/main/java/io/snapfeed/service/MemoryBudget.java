package io.snapfeed.service;

import io.snapfeed.memory.MemoryPool;

/** The memory budget of a process. */
public final class MemoryBudget {
  private static final MemoryPool POOL = new MemoryPool(Runtime.getRuntime().maxMemory());

  private MemoryBudget() {}

  /** There is one heap, so all that runs in this process shares one pool. */
  public static MemoryPool pool() {
    return POOL;
  }
}
