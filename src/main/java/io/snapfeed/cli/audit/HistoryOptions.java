package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.TableArgument;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of the commands that answer from one table's log. */
final class HistoryOptions {
  @Option(
      names = "--allow-broken",
      order = 96,
      description =
          "If records of the log were changed or lost, print a warning and continue. The answer may"
              + " then be wrong.")
  private boolean allowBroken;

  @Mixin private LogOptions log;

  boolean allowsBroken() {
    return allowBroken;
  }

  LogSources open() {
    return log.open(/* archiveRequired= */ false);
  }

  /** The history of a table as the user names it. */
  TableHistory history(LogSources sources, String argument) {
    Damage damage =
        allowBroken
            ? Damage.tolerated(
                finding -> Terminal.note("Warning: " + finding + " The answer may be wrong."))
            : Damage.REFUSED;
    return sources.history(TableArgument.name(argument), new AnyFormatDecoder(), damage);
  }
}
