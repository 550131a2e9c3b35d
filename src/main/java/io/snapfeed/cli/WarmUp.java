package io.snapfeed.cli;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.service.settings.AllSettings;
import java.util.List;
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
          var unused = useWhatIsSlowToLoad();
        });
    return log::get;
  }

  /** The results mean nothing. */
  private static List<Object> useWhatIsSlowToLoad() {
    Object settings = AllSettings.DECLARED;
    Object jacksonAndSha256 = HashChain.hash(Json.write(Tally.NONE));
    Object hashCodeOfRecords = Tally.NONE.hashCode();
    Object equalsOfRecords = Totals.ZERO.plus(Totals.ZERO).equals(Totals.ZERO);
    return List.of(settings, jacksonAndSha256, hashCodeOfRecords, equalsOfRecords);
  }
}
