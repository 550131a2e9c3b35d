package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.restore.RestoreProgress;
import io.snapfeed.service.Units;
import java.util.Locale;

/** Says on standard error how far a long restore has come. A short one stays silent. */
final class FileProgress implements RestoreProgress {
  private final ProgressTimer timer = new ProgressTimer();

  @Override
  public void did(String activity, long files, long total) {
    if (timer.takeTurn()) {
      Terminal.note(
          total == 0
              ? activity + " " + Units.count(files, "file")
              : String.format(
                  Locale.ROOT, "%s %,d of %s", activity, files, Units.count(total, "file")));
    }
  }
}
