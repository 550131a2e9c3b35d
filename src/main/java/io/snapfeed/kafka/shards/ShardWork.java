package io.snapfeed.kafka.shards;

/** What the owner of a shard does with it. */
public interface ShardWork {
  /**
   * Works on a thread of the shard's own until it is told to stop. It is called again after a
   * failure, and must then start from the stored state, since the outcome of its last commit is
   * unknown.
   */
  void run(OwnedShard shard) throws InterruptedException;

  /** Hears of each failure before the shard starts again. */
  void failed(Throwable failure);
}
