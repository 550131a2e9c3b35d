package io.snapfeed.web;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share one browser, in a zone that is not UTC and whose clocks change. */
abstract class InBrowser {
  static final String ROWS = "main .card tbody tr";
  static final ZoneId ZONE = ZoneId.of("Europe/Berlin");

  @TempDir static Path folder;
  static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser(folder.resolve("browser"));
    browser.timeZone(ZONE.getId());
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void noScriptFailed() {
    browser.open("about:blank");
    browser.assertNoScriptFailed();
  }

  /** A time as the console shows it. */
  static String shown(long ms) {
    ZonedDateTime time = Instant.ofEpochMilli(ms).atZone(ZONE);
    boolean repeats = ZONE.getRules().getValidOffsets(time.toLocalDateTime()).size() > 1;
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss" + (repeats ? " xxx" : ""))
        .format(time);
  }
}
