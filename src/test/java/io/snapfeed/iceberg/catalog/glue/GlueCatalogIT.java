package io.snapfeed.iceberg.catalog.glue;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.catalog.pointer.MetastoreContract;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.TestMoto;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.services.glue.GlueClient;

class GlueCatalogIT extends MetastoreContract {
  private static GlueClient glue;

  /** A provider of the user's own. */
  public static final class Keys implements AwsCredentialsProvider {
    public static Keys create() {
      return new Keys();
    }

    @Override
    public AwsCredentials resolveCredentials() {
      return AwsBasicCredentials.create(TestMoto.ACCESS_KEY, TestMoto.SECRET_KEY);
    }
  }

  @BeforeAll
  static void connect() {
    glue = TestMoto.client(GlueClient.builder());
    Stream.of("db", "web")
        .forEach(
            name ->
                glue.createDatabase(
                    request -> request.databaseInput(database -> database.name(name))));
  }

  @Override
  protected Map<String, String> properties() {
    return Map.of(
        "type",
        "glue",
        "glue.endpoint",
        TestMoto.endpoint(),
        "glue.region",
        TestMoto.REGION,
        "client.access-key-id",
        TestMoto.ACCESS_KEY,
        "client.secret-access-key",
        TestMoto.SECRET_KEY);
  }

  @Override
  protected Map<String, String> unreachable() {
    return with(properties(), "glue.endpoint", "http://127.0.0.1:" + Scratch.freePort());
  }

  @Override
  protected void put(TableIdentifier table, Map<String, String> parameters) {
    glue.createTable(
        request ->
            request
                .databaseName(table.namespace().level(0))
                .tableInput(
                    input ->
                        input
                            .name(table.name())
                            .tableType("EXTERNAL_TABLE")
                            .parameters(parameters)));
  }

  @Override
  protected void remove(TableIdentifier table) {
    glue.deleteTable(
        request -> request.databaseName(table.namespace().level(0)).name(table.name()));
  }

  @Test
  void aRestoredTableIsRegisteredOnlyUnderAFreeName() throws Exception {
    checkRegistering();
    remove(TableIdentifier.of("audit", "orders"));
  }

  @Test
  void theLibraryFindsANameWithAHyphen() throws Exception {
    create("db", "old-orders");

    try (LibraryTables library = Watching.library(properties())) {
      assertThat(library.load("lake.db.old-orders").name()).endsWith("db.old-orders");
    }
  }

  @Test
  void theKeysForGlueAreNotUsedForStorage() throws Exception {
    create("db", "orders");

    try (LibraryTables library = Watching.library(properties())) {
      assertThat(library.load("lake.db.orders").io().properties())
          .containsKey("glue.endpoint")
          .doesNotContainKeys("client.credentials-provider", "io-impl");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seesACommitOfIcebergsOwnGlueClient(boolean withKeysInSettings) throws Exception {
    create("db", "orders");
    Map<String, String> properties =
        withKeysInSettings
            ? properties()
            : Map.of(
                "type",
                "glue",
                "glue.endpoint",
                TestMoto.endpoint(),
                "client.region",
                TestMoto.REGION,
                "client.credentials-provider",
                Keys.class.getName());

    try (LibraryTables library = Watching.library(properties)) {
      Table table = library.load("lake.db.orders");
      Lake.append(table, "eu");

      assertThat(
              found(watching.catalog(properties), "lake.db.orders")
                  .version()
                  .head("main")
                  .snapshotId())
          .isEqualTo(table.currentSnapshot().snapshotId());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "400, AccessDeniedException, Allow glue:GetTable",
    "400, ThrottlingException, asks for fewer requests",
    "404, '', glue.endpoint"
  })
  void aRefusalIsNoDrop(int status, String type, String remedy) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] body = ("{\"__type\":\"" + type + "\",\"Message\":\"No\"}").getBytes(UTF_8);
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(status, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    try {
      TableSource source =
          watching.catalog(
              with(
                  properties(),
                  "glue.endpoint",
                  "http://127.0.0.1:" + server.getAddress().getPort()));
      assertThatThrownBy(() -> source.lookup("lake.db.orders", null)).hasMessageContaining(remedy);
    } finally {
      server.stop(0);
    }
  }
}
