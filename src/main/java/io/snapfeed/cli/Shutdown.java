package io.snapfeed.cli;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.service.Service;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Turns Ctrl-C and SIGTERM into an orderly stop, in which the command closes what it started. */
public final class Shutdown {
  private static final Duration GRACE = Duration.ofSeconds(25);
  private static final CompletableFuture<Void> REQUESTED = new CompletableFuture<>();
  private static final CountDownLatch FINISHED = new CountDownLatch(1);
  private static final AtomicBoolean HOOKED = new AtomicBoolean();

  private Shutdown() {}

  /** Runs the action when a stop is asked for. It should make the command return. */
  public static void onRequest(Runnable action) {
    if (HOOKED.compareAndSet(false, true)) {
      Runtime.getRuntime().addShutdownHook(new Thread(Shutdown::stopCommand, "shutdown"));
    }
    var unused = REQUESTED.thenRun(action);
  }

  /** Makes a service that a request stops, even one that comes while the service is being made. */
  public static Service stopping(Supplier<Service> make) {
    onRequest(() -> {});
    Service service = make.get();
    onRequest(service::stop);
    return service;
  }

  static boolean isRequested() {
    return REQUESTED.isDone();
  }

  /** Says that the command has returned. */
  static void finished() {
    FINISHED.countDown();
  }

  private static void stopCommand() {
    if (FINISHED.getCount() == 0) {
      return;
    }
    REQUESTED.complete(null);
    try {
      if (!FINISHED.await(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
        Terminal.note(
            "snapfeed: still busy after "
                + GRACE.toSeconds()
                + " s; stopping anyway. No published record is lost.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
