package io.snapfeed.iceberg.catalog.folder;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

class S3WarehouseIT extends WarehouseContract {
  @Override
  protected Lake openLake() {
    return Lake.onS3(folder);
  }

  @Override
  protected List<String> spellings(String location) {
    return Stream.of("s3a:", "s3n:", "S3:").map(scheme -> location.replace("s3:", scheme)).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3a:", "s3n:"})
  void readsATableThatWasWrittenUnderHadoopsSchemes(String scheme) {
    try (Lake hadoop =
        new Lake(with(lake.properties(), "warehouse", lake.warehouse().replace("s3:", scheme)))) {
      Lake.append(hadoop.create("db.orders", 2), "eu");
    }

    assertThat(Watching.manifests(found(watch(orders), orders)))
        .singleElement()
        .asString()
        .startsWith(scheme);
    assertThat(Watching.manifests(found(watching.catalog(lake.properties()), "lake.db.orders")))
        .hasSize(1);
  }

  @Test
  void metadataOnS3CannotOpenALocalFile() throws IOException {
    lake.create("db.orders", 2);
    Path local = Files.writeString(folder.resolve("private.txt"), "private");

    for (Lookup.Found table :
        List.of(
            found(watch(orders), orders),
            found(watching.catalog(lake.properties()), "lake.db.orders"))) {
      assertThat(List.of(local.toString(), "file:" + local, "FILE://" + local, "pom.xml"))
          .allSatisfy(
              named ->
                  assertThatThrownBy(() -> table.files().open(named))
                      .hasMessageContaining("does not open such a path"));
    }
  }

  @Test
  void takesHadoopsEndpointWithoutAScheme() {
    Lake.append(lake.create("db.orders", 2), "eu");
    Map<String, String> hadoops =
        with(lake.properties(), "hadoop.fs.s3a.connection.ssl.enabled", "false");
    hadoops.put("hadoop.fs.s3a.endpoint", hadoops.remove("s3.endpoint").replace("http://", ""));

    assertThat(Watching.manifests(found(watching.catalog(hadoops), "lake.db.orders"))).hasSize(1);
    assertThat(watching.location(orders, hadoops).list()).containsExactly(orders);
  }

  @Test
  void aMissingBucketOrAWrongKeyIsNoDrop() {
    String elsewhere = "s3://no-such-bucket/orders";

    assertThatThrownBy(() -> watch(elsewhere).lookup(elsewhere, null))
        .hasMessageContaining("bucket's name");
    assertThatThrownBy(
            () ->
                watching
                    .location(orders, with(lake.properties(), "s3.secret-access-key", "wrong"))
                    .lookup(orders, null))
        .hasMessageContaining("Check the credentials");
  }

  /** S3, but for the folder {@code hr}, which it refuses to list. */
  public static final class GuardedFileIO extends S3FileIO {
    @Override
    public S3Client client(String location) {
      if (location.endsWith("/hr")) {
        throw S3Exception.builder().statusCode(403).message("Access Denied").build();
      }
      return super.client(location);
    }
  }

  @Test
  void aForbiddenFolderIsReportedAndHidesNoOther() {
    lake.create("db.orders", 2);
    lake.create("hr.salaries", 2);
    TableSource source =
        watching.location(
            lake.warehouse(), with(lake.properties(), "io-impl", GuardedFileIO.class.getName()));

    assertThat(source.list()).containsExactly(orders);
    assertThat(source.omissions()).singleElement().asString().contains("/hr may be missed");
  }

  @Test
  void aMissingFileIsGoneAndAnEmptyOneIsCorrupt() throws IOException {
    put("v1.metadata.json", new byte[0]);

    assertThatThrownBy(() -> storage.open(orders + "/missing").read())
        .isInstanceOf(FileGoneException.class);
    assertThatThrownBy(() -> current(watch(orders))).isInstanceOf(CorruptFileException.class);
  }
}
