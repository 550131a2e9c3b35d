package io.snapfeed.feed.watch;

import io.snapfeed.event.ControlRequest;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What operators have asked for, about the tables of every shard, since any may come to this
 * instance.
 */
public final class ControlRequests {
  private final Set<String> paused = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> baselines = new ConcurrentHashMap<>();

  public void add(ControlRequest request, long atMs) {
    switch (request.action()) {
      case PAUSE -> paused.add(request.target());
      case RESUME -> paused.remove(request.target());
      case BASELINE -> baselines.put(request.target(), atMs);
      case WAKE, UNKNOWN -> {}
    }
  }

  boolean isPaused(String table) {
    return paused.contains(table);
  }

  /**
   * A request is met by any later baseline, so it needs no mark of its own. Zero if there was none.
   */
  long baselineRequestedAtMs(String table) {
    return baselines.getOrDefault(table, 0L);
  }
}
