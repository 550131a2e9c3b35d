package io.snapfeed.feed.poll;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs how far a long catch-up has come. A short one says nothing. */
final class CatchUpProgress {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUpProgress.class);
  private static final long INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

  private final String table;
  private long loggedAt = System.nanoTime();
  private boolean isLong;
  private int versions = 1;
  private int versionsDone;
  private long files;

  CatchUpProgress(String table) {
    this.table = table;
  }

  void expectVersions(int count) {
    versions = count;
  }

  void addVersion() {
    versionsDone++;
    tick();
  }

  void addFiles(int count) {
    files += count;
    tick();
  }

  void finish() {
    if (isLong) {
      LOG.info(
          "{}: caught up, after {} metadata versions and {} files", table, versionsDone, files);
    }
  }

  private void tick() {
    if (System.nanoTime() - loggedAt >= INTERVAL_NANOS) {
      loggedAt = System.nanoTime();
      isLong = true;
      LOG.info(
          "{}: catching up, {} of {} metadata versions and {} files so far",
          table,
          versionsDone,
          versions,
          files);
    }
  }
}
