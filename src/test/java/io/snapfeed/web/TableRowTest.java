package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.TableStatus;
import io.snapfeed.views.TableRecord;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableRowTest {
  @ParameterizedTest
  @CsvSource({
    "OK, 15000, OK, 1000",
    "OK, 90000, STALE, 81000",
    "CATCHING_UP, 15000, CATCHING_UP, 6000",
    "FAILING, 90000, FAILING, 81000",
    "PAUSED, 90000, PAUSED, 81000",
    "ABSENT, 90000, ABSENT,"
  })
  void aQuietTableIsToldFromAStuckOne(
      TableStatus.State state, long nowMs, Health health, Long lagMs) {
    TableStatus status =
        new TableStatus("t", state, 1, null, 9_000L, null, "owner", 0, null, null, null, 10_000);

    assertThat(TableRow.of("t", status, null, null, nowMs, Duration.ofMinutes(1)))
        .extracting(TableRow::health, TableRow::lagMs)
        .containsExactly(health, lagMs);
  }

  @ParameterizedTest
  @CsvSource({
    "DROPPED, , , ABSENT",
    "DROPPED, OK, 5, ABSENT",
    "DROPPED, OK, 7, STALE",
    "DROPPED, FAILING, 5, FAILING",
    "UNWATCHED, , , UNWATCHED",
    "LIVE, , , UNKNOWN"
  })
  void silenceAboutATableThatIsGoneIsNoFault(
      TableRecord.Lifecycle lifecycle, TableStatus.State state, Long sequence, Health health) {
    TableStatus status =
        state == null
            ? null
            : new TableStatus(
                "t", state, sequence, null, 9_000L, null, "owner", 0, null, null, null, 10_000);
    TableRecord summary =
        new TableRecord(
            1, "t", null, lifecycle, 5, 1, "", 0, List.of(), null, null, null, false, false);

    assertThat(TableRow.of("t", status, summary, null, 900_000, Duration.ofMinutes(1)).health())
        .isEqualTo(health);
  }
}
