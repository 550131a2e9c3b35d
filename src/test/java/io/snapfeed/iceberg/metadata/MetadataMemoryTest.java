package io.snapfeed.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.memory.MemoryPool;
import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetadataMemoryTest {
  private static final int LIMIT = 9_999_999;

  /** They take about half the limit. */
  private static final String LONG_HISTORY = history(12_000);

  private final MetadataReader reader =
      new MetadataReader(Redaction.DEFAULT, new MemoryPool(LIMIT / 3 * 4));

  @Test
  void aLongHistoryTriesAgainLaterWhileAnotherIsKept() {
    try (MemoryPool.Claim other = claim(LIMIT / 4 * 3)) {
      assertThatThrownBy(() -> read(LONG_HISTORY, Map.of()))
          .isInstanceOf(RetryLaterException.class)
          .hasMessageContaining("raise -Xmx");
    }

    assertThat(read(LONG_HISTORY, Map.of()).snapshots()).hasSize(12_000);
  }

  @Test
  void aShortHistoryIsReadWhateverTheOthersKeep() {
    try (MemoryPool.Claim other = claim(LIMIT)) {
      assertThat(read(history(200), Map.of()).snapshots()).hasSize(200);
    }
  }

  @Test
  void nothingStaysClaimedAfterAReadOrAFailure() {
    read(LONG_HISTORY, Map.of());
    assertThatThrownBy(() -> read(LONG_HISTORY.substring(0, LONG_HISTORY.length() - 5), Map.of()))
        .isInstanceOf(CorruptFileException.class);
    assertThatThrownBy(() -> claim(LIMIT + 1)).isInstanceOf(ActionRequiredException.class);

    try (MemoryPool.Claim all = claim(LIMIT)) {
      assertThatThrownBy(() -> claim(LIMIT / 10)).isInstanceOf(RetryLaterException.class);
    }
  }

  @Test
  void aClaimThatOutlivesItsAccountCountsNothing() {
    MemoryPool.Account account = reader.memory().open();
    MemoryPool.Claim early = account.claim(LIMIT / 2);
    account.close();
    account.claim(LIMIT / 2);
    early.close();

    try (MemoryPool.Claim all = claim(LIMIT)) {
      assertThatThrownBy(() -> claim(LIMIT / 10)).isInstanceOf(MemoryPool.BusyException.class);
    }
  }

  @Test
  void anEarlierVersionFitsBesideTheLatestBySharingItsSnapshots() {
    TableVersion latest = read(history(12_001), Map.of());

    try (MemoryPool.Claim kept = claim(LIMIT / 4 * 3)) {
      assertThat(read(LONG_HISTORY, latest.snapshots()).snapshots().values())
          .hasSize(12_000)
          .allSatisfy(
              snapshot ->
                  assertThat(snapshot).isSameAs(latest.snapshots().get(snapshot.snapshotId())));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "snap-1.avro, other.avro",
    "rows-1, other",
    "rows-0, other",
    "append, delete",
    "total, other"
  })
  void aSnapshotThatWasRewrittenUnderItsIdIsNotShared(String old, String rewritten) {
    TableVersion latest = read(history(3).replace(old, rewritten), Map.of());

    assertThat(read(history(3), latest.snapshots()))
        .isEqualTo(read(history(3), Map.of()))
        .isNotEqualTo(latest);
  }

  private MemoryPool.Claim claim(long bytes) {
    return reader.memory().open().claim(bytes);
  }

  private TableVersion read(String json, Map<Long, SnapshotInfo> inMemory) {
    return reader.read(
        new ByteArrayInputStream(json.getBytes(UTF_8)),
        "/t/v1.metadata.json",
        inMemory,
        reader.memory().open());
  }

  private static String history(int snapshots) {
    String snapshot =
        """
        {"snapshot-id": #, "timestamp-ms": #, "manifest-list": "/t/snap-#.avro",
         "summary": {"operation": "append", "total": "rows-#"}}
        """;
    return """
    {"format-version": 1, "location": "/t", "last-updated-ms": 7, "partition-spec": [],
     "schema": {"type": "struct", "fields": []}, "snapshots": [%s]}
    """
        .formatted(
            IntStream.range(0, snapshots)
                .mapToObj(id -> snapshot.replace("#", "" + id))
                .collect(Collectors.joining(",")));
  }
}
