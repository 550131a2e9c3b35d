package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.views.History;
import io.snapfeed.views.ViewStore;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One client's live stream, as server-sent events. A client that falls behind is cut off, so that
 * it neither holds up the views nor misses an event unawares.
 */
final class EventStream implements ViewStore.Listener {
  private static final int BACKLOG = 1024;

  /** Only a write shows that a client has gone, and proxies close silent connections. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(2);

  private static final byte[] COMMENT = ":\n\n".getBytes(UTF_8);

  /** Only these are queued, so a slow client's memory does not depend on the events' size. */
  private record Arrival(String table, long sequence) {}

  private final BlockingQueue<Arrival> queue = new ArrayBlockingQueue<>(BACKLOG);
  private final Optional<String> only;
  private volatile @Nullable String whyEnded;

  private EventStream(Optional<String> only) {
    this.only = only;
  }

  static void serve(Exchange exchange, VisibleTables visible, JobLinks links) throws IOException {
    EventStream stream = new EventStream(exchange.parameters().text("table"));
    Runnable stopListening = visible.listen(stream);
    try {
      OutputStream out = exchange.stream("text/event-stream");
      exchange.setHeader("X-Accel-Buffering", "no");
      out.write("retry: 2000\n\n".getBytes(UTF_8));
      while (stream.whyEnded == null && !exchange.isHead()) {
        Arrival next = stream.queue.poll(HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS);
        out.write(next == null ? COMMENT : stream.messageOf(next, visible.history(), links));
      }
      out.write(message("end", Map.of("error", requireNonNullElse(stream.whyEnded, ""))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stopListening.run();
    }
  }

  @Override
  public void arrived(String table, long sequence) {
    if (only.orElse(table).equals(table) && !queue.offer(new Arrival(table, sequence))) {
      whyEnded =
          "This client fell more than "
              + BACKLOG
              + " events behind. Connect again, and read what was missed from the table's events.";
    }
  }

  @Override
  public void interrupted() {
    whyEnded =
        "The views have stopped. Connect again, and read what was missed from the table's events.";
  }

  /** An event that cannot be vouched for ends the stream in its place. */
  private byte[] messageOf(Arrival arrival, History history, JobLinks links) {
    Optional<EventView> event =
        history
            .entry(arrival.table(), arrival.sequence())
            .map(entry -> EventView.of(entry, history, links));
    if (event.isEmpty()) {
      whyEnded =
          "views.retention removed record %s of %s before it was sent. `snapfeed log` reads the log itself."
              .formatted(arrival.sequence(), arrival.table());
    } else if (event.get().doubtful()) {
      whyEnded =
          history
              .caveats(arrival.table())
              .breakAt(event.get().commit())
              .orElseThrow()
              .describe(arrival.table());
    } else {
      return message("message", event.get());
    }
    return COMMENT;
  }

  /** JSON on one line cannot break out of its field. */
  private static byte[] message(String event, Object data) {
    return ("event: " + event + "\ndata: " + new String(Json.write(data), UTF_8) + "\n\n")
        .getBytes(UTF_8);
  }
}
