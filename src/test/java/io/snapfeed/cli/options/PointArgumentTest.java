package io.snapfeed.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.replay.TimeSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PointArgumentTest {
  @ParameterizedTest
  @CsvSource({
    "6512397028491573311, snapshot 6512397028491573311",
    "-7, snapshot -7",
    "snapshot:1775001540000, snapshot 1775001540000",
    "1775001540000, 2026-03-31T23:59:00Z",
    "2026-03-31, 2026-03-31T00:00:00Z",
    "2026-03-31 23:59:00, 2026-03-31T23:59:00Z",
    "audit@2026-03-31T23:59:00+02:00, 2026-03-31T21:59:00Z on audit",
    "seq:12, sequence 12",
    "audit@seq:12, sequence 12 on audit",
    "q1-close, the latest state of q1-close",
    "ref:2026-03-31, the latest state of 2026-03-31"
  })
  void eachFormIsUnderstood(String text, String meaning) {
    assertThat(PointArgument.parse(text, new TimeOptions(), TimeSource.WRITER))
        .hasToString(meaning);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-02-30",
        "main@yesterday",
        "seq:0",
        "seq:x",
        "99999999999999999999",
        "3 moons ago"
      })
  void aMistypedPointIsNotTakenForARef(String text) {
    assertThatThrownBy(() -> PointArgument.parse(text, new TimeOptions(), TimeSource.WRITER))
        .isInstanceOf(UsageException.class);
  }
}
