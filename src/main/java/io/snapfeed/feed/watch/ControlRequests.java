package io.snapfeed.feed.watch;

import io.snapfeed.event.ControlRequest;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What operators have asked for. It covers every shard, since any may move to this instance. */
public final class ControlRequests {
  private final Set<String> paused = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> baselines = new ConcurrentHashMap<>();

  public void add(ControlRequest request, long atMs) {
    switch (request.action()) {
      case PAUSE -> paused.add(request.target());
      case RESUME -> paused.remove(request.target());
      case BASELINE -> baselines.put(request.target(), atMs);
      case WAKE, RENAMED, RESTATE, SKIP, UNKNOWN -> {}
    }
  }

  boolean isPaused(String table) {
    return paused.contains(table);
  }

  /** Zero if there was no request. Any later baseline meets one, so it needs no other mark. */
  long baselineRequestedAtMs(String table) {
    return baselines.getOrDefault(table, 0L);
  }
}
