package io.snapfeed.cli;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.service.settings.AllSettings;
import java.util.List;
import java.util.Set;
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
          // Each loads what its first use needs: the settings, Jackson, SHA-256 and records' own
          // methods.
          var unused =
              List.of(
                  AllSettings.DECLARED,
                  HashChain.hash(Json.write(Tally.NONE)),
                  Tally.NONE.hashCode(),
                  Set.of(Totals.ZERO).contains(Totals.ZERO.plus(Totals.ZERO)));
        });
    return log::get;
  }
}
