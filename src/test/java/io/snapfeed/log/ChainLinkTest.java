package io.snapfeed.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChainLinkTest {
  @ParameterizedTest
  @CsvSource({
    "t, 6, right, INTACT",
    "u, 6, right, OTHER_TABLE",
    "t, 5, right, REPEATED",
    "t, 1,      , REPEATED",
    "t, 7, right, AFTER_HOLE",
    "t, 7, wrong, AFTER_HOLE",
    "t, 6, wrong, WRONG_HASH",
    "t, 6,      , WRONG_HASH"
  })
  void aRecordMustFollowTheLastOfItsTable(
      String table, long sequence, String previousHash, ChainLink expected) {
    assertThat(ChainLink.of("t", new ChainHead(5, "right"), record(table, sequence, previousHash)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "t, 1,    , INTACT",
    "t, 9, any, INTACT",
    "u, 1,    , OTHER_TABLE",
    " , 1,    , OTHER_TABLE",
    "t, 0, any, REPEATED",
    "t, 1, any, INVALID_START",
    "t, 9,    , INVALID_START"
  })
  void readingMayBeginAtAnyRecordThatTheFeedCouldHaveWritten(
      String key, long sequence, String previousHash, ChainLink expected) {
    assertThat(ChainLink.of(key, null, record("t", sequence, previousHash))).isEqualTo(expected);
  }

  @Test
  void aHeadHasTheSha256OfTheStoredBytes() {
    assertThat(ChainHead.of(1, "abc".getBytes(UTF_8)).hash())
        .isEqualTo("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }

  private static FeedRecord record(String table, long sequence, String previousHash) {
    return new FeedRecord(
        table,
        sequence,
        previousHash,
        Envelope.builder(EventType.METADATA_CHANGED, null, "v1").build(),
        new Part(0, true, false, true),
        Details.NONE,
        null,
        FileLists.EMPTY,
        null);
  }
}
