package io.snapfeed.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Partitions;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventFilesIT {
  @ParameterizedTest
  @CsvSource({"0, 1, 2", "1, 1, 3", "1, 100, 3", "2, 100, 3"})
  void aPartThatChangedAfterTheFoldIsRefused(int changed, int limit, int firstBad) {
    List<byte[]> parts =
        new SyntheticTable().filesPerPart(1).commit(1, "+a0", "+a1", "+a2").values();
    CommitRecord commit =
        CommitRecord.of(new JsonCodec().decode(parts.get(2)), null, Partitions.NONE);
    HistoryEntry entry =
        new HistoryEntry(
            commit,
            0,
            null,
            true,
            true,
            null,
            null,
            null,
            null,
            List.of(),
            0,
            0,
            false,
            HistoryEntry.LogPosition.of(0, 0, 2, HashChain.hash(parts.get(2))));
    parts.set(
        changed,
        new String(parts.get(changed), UTF_8).replace("\"a" + changed, "\"forged").getBytes(UTF_8));
    KafkaAccess kafka = TestKafka.newFeed();
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      parts.forEach(part -> log.appendRaw(0, SyntheticTable.NAME, part));
    }

    assertThatThrownBy(
            () ->
                new EventFiles(kafka, new JsonCodec())
                    .read(entry, 0, (offset, part) -> offset < limit))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("is broken at record " + firstBad);
  }
}
