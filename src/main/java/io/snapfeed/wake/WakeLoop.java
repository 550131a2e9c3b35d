package io.snapfeed.wake;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.SnapfeedException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that receives from one source of wake-ups, or that sends them on. It counts each
 * failure, and logs seldom.
 */
final class WakeLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WakeLoop.class);

  private final String name;
  private final Counter errors;
  private final RetryState retries;
  private final BackgroundLoop loop;

  interface Work {
    void run(WakeLoop loop) throws InterruptedException;
  }

  /** Starts at once. */
  WakeLoop(String name, Duration maxBackoff, MeterRegistry metrics, Work work) {
    this.name = name;
    this.errors =
        Counter.builder("snapfeed.wake.errors")
            .description("Failures to receive or pass on wake-ups")
            .tag("source", name)
            .register(metrics);
    this.retries = new RetryState(Duration.ofSeconds(1), maxBackoff);
    this.loop = new BackgroundLoop("wake-" + name, retries, () -> work.run(this), this::failed);
    loop.start();
  }

  boolean isStopped() {
    return loop.isStopped();
  }

  void succeeded() {
    if (retries.succeeded()) {
      LOG.info("Wake-ups work again ({})", name);
    }
  }

  @Override
  public void close() {
    loop.close();
  }

  private void failed(Throwable failure) {
    errors.increment();
    String why = SnapfeedException.rootMessage(failure);
    if (retries.isWorthLogging(why)) {
      LOG.warn("{} (retrying; until then changes are found by polling alone)", why);
    }
  }
}
