package io.snapfeed.iceberg.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
  /** Hadoop's client is there for Parquet and ORC, and has file systems for the first four. */
  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:1/t/a.parquet, does not read tables by that URL scheme",
    "HTTPS://127.0.0.1:1/t/a.parquet, does not read tables by that URL scheme",
    "ftp://127.0.0.1:1/t/a.parquet, does not read tables by that URL scheme",
    "har:///tmp/t.har/a.parquet, does not read tables by that URL scheme",
    "gs://bucket/t/a.parquet, plugins folder",
    "other://bucket/t/a.parquet, plugins folder"
  })
  void aSchemeThatIsNoStorageOrNeedsAPlugInIsRefused(String location, String why) {
    try (Storage storage = new Storage(Map.of(), List.of(), RequestMeter.NONE)) {
      assertThatThrownBy(() -> storage.open(location))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContainingAll(location, why);
    }
  }
}
