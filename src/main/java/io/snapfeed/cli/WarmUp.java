package io.snapfeed.cli;

import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.Totals;
import io.snapfeed.service.settings.AllSettings;
import org.slf4j.ILoggerFactory;
import org.slf4j.LoggerFactory;

/** Readies what every command needs on another core, since reading the arguments takes as long. */
final class WarmUp {
  private WarmUp() {}

  /** The result waits until the log is ready, which SLF4J leaves to the first thread that asks. */
  static Runnable start() {
    Prefetch<ILoggerFactory> log = Prefetch.onDemand(LoggerFactory::getILoggerFactory);
    Threads.start(
        "warm-up",
        () -> {
          log.help();
          Json.write(AllSettings.DECLARED.size());
          Json.write(Totals.ZERO);
        });
    return log::get;
  }
}
