package io.snapfeed.iceberg.catalog.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class LocalWarehouseTest extends WarehouseContract {
  @Override
  protected Lake openLake() {
    return Lake.onDisk(folder);
  }

  @Override
  protected List<String> spellings(String location) {
    return List.of(
        "file:" + location,
        "file://" + location,
        "file://localhost" + location,
        Path.of(location).toUri().toString(),
        location + "/metadata/..",
        Path.of("").toAbsolutePath().relativize(Path.of(location)).toString());
  }

  @Test
  void anUnmountedWarehouseDropsNoTable() throws IOException {
    lake.create("db.orders", 2);
    TableSource source = watch(lake.warehouse());
    String token = Watching.found(source, orders).token();

    Files.move(Path.of(lake.warehouse()), folder.resolve("away"));
    assertThatThrownBy(() -> source.lookup(orders, token))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("out of reach");
    Files.createDirectory(Path.of(lake.warehouse()));
    assertThatThrownBy(() -> source.lookup(orders, token)).isInstanceOf(RetryLaterException.class);

    Files.move(folder.resolve("away/db"), Path.of(lake.warehouse(), "db"));
    assertThat(source.lookup(orders, token)).isEqualTo(Lookup.Nothing.UNCHANGED);
  }

  @Test
  void aFolderThatHasLongBeenStillIsNotListedUntilItChanges() throws IOException {
    byte[] metadata = metadata();
    put("v1.metadata.json", metadata);
    Files.setLastModifiedTime(
        Path.of(orders, "metadata"), FileTime.from(Instant.now().minusSeconds(60)));
    TableSource source = watch(orders);
    String token = Watching.found(source, orders).token();
    watching.takeRequests();

    assertThat(source.lookup(orders, token)).isEqualTo(Lookup.Nothing.UNCHANGED);
    assertThat(watching.takeRequests()).isEmpty();
    put("v2.metadata.json", metadata);
    assertThat(current(source)).isEqualTo("v2.metadata.json");
  }
}
