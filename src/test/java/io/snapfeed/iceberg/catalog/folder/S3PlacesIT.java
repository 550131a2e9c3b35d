package io.snapfeed.iceberg.catalog.folder;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.testing.Lake;
import java.util.Map;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;

class S3PlacesIT extends PlacesContract {
  @Override
  protected Lake openLake() {
    return Lake.onS3(folder);
  }

  @Test
  void aMetadataPathOnLocalDiskIsRefused() {
    create("00000-a", Map.of(TableProperties.WRITE_METADATA_LOCATION, folder.toString()));

    assertThatThrownBy(() -> currentFile(watch(orders)))
        .hasMessageContainingAll(folder.toString(), "does not open such a path");
  }
}
