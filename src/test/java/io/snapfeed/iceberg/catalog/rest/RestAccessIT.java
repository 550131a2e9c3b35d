package io.snapfeed.iceberg.catalog.rest;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.manifests;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.catalog.rest.RestServer.Reply;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.rows.PlainFiles;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.testing.rows.TableChanges;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** Signing in to a REST catalog, and reaching a real S3 server with what the catalog hands out. */
class RestAccessIT {
  private static final String ORDERS = "lake.db.orders";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Watching watching = new Watching();
  private final AtomicInteger tokens = new AtomicInteger();
  private final List<String> grants = new CopyOnWriteArrayList<>();
  private Lake lake;
  private Table table;
  private RestServer server;
  private Map<String, String> properties;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    lake = Lake.onS3(folder);
    table = lake.create("db.orders", 2);
    Lake.append(table, "eu");
    server = new RestServer(lake.catalog());
    // Keys that S3 refuses, so that only what the catalog hands out can work.
    properties = with(TestS3.properties(), "uri", server.uri(), "s3.secret-access-key", "wrong");
  }

  @AfterEach
  void stop() throws Exception {
    watching.close();
    server.close();
    lake.close();
  }

  @Test
  void refreshesItsTokenBeforeItExpires() {
    server.front(request -> oauth(request, 2));
    TableSource source =
        watching.catalog(
            with(
                properties,
                "credential",
                "feed:secret",
                "oauth2-server-uri",
                server.uri() + "/token"));

    found(source, ORDERS);

    await()
        .atMost(Snapfeed.PATIENCE)
        .until(() -> grants.contains("urn:ietf:params:oauth:grant-type:token-exchange"));
    found(source, ORDERS);
  }

  @Test
  void signsInAgainWhenTheCatalogForgetsItsToken() {
    server.front(request -> oauth(request, 3600));
    TableSource source =
        watching.catalog(
            with(
                properties,
                "credential",
                "feed:secret",
                "oauth2-server-uri",
                server.uri() + "/token"));
    String token = found(source, ORDERS).token();

    tokens.incrementAndGet();

    assertThat(source.lookup(ORDERS, token)).isEqualTo(Lookup.Nothing.UNCHANGED);
    assertThat(grants).containsExactly("client_credentials", "client_credentials");
  }

  @Test
  void aWrongSecretSaysWhatToFixAndIsNotQuoted() {
    server.front(request -> oauth(request, 3600));
    TableSource source =
        watching.catalog(
            with(
                properties,
                "credential",
                "feed:mistyped",
                "oauth2-server-uri",
                server.uri() + "/token"));

    assertThatThrownBy(source::list)
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining("credential or token")
        .hasMessageNotContaining("mistyped");
  }

  @Test
  void signsEveryRequestForAws() {
    List<String> signatures = new CopyOnWriteArrayList<>();
    server.front(
        request -> {
          signatures.add(String.valueOf(request.getHeader("Authorization")));
          return null;
        });

    found(
        watching.catalog(
            with(
                properties,
                "rest.sigv4-enabled",
                "true",
                "rest.signing-name",
                "s3tables",
                "rest.signing-region",
                "eu-west-1",
                "rest.access-key-id",
                "key",
                "rest.secret-access-key",
                "secret")),
        ORDERS);

    assertThat(signatures)
        .hasSize(2)
        .allMatch(
            header ->
                header.matches(
                    "AWS4-HMAC-SHA256 Credential=key/\\d+/eu-west-1/s3tables/aws4_request,"
                        + " .*Signature=\\w{64}"));
  }

  @Test
  void aDenialByStorageIsNotAMissingFile() {
    Lookup.Found orders = found(watching.catalog(properties), ORDERS);

    assertThatThrownBy(() -> manifests(orders))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining("s3:GetObject");
  }

  @Test
  void readsWithTheVendedCredentialOfTheLongestPrefix() {
    serve(
        () ->
            Map.of(
                "storage-credentials",
                List.of(
                    credential("s3", "wrong", Long.MAX_VALUE / 100),
                    credential(
                        table.location().replace("s3:", "s3a:"),
                        TestS3.SECRET_KEY,
                        Long.MAX_VALUE / 100))));

    assertThat(manifests(found(watching.catalog(properties), ORDERS))).hasSize(1);
  }

  @Test
  void renewsVendedCredentialsThatExpireWhileATableIsRead() {
    serve(
        () ->
            Map.of(
                "storage-credentials",
                List.of(credential("s3", "expired", System.currentTimeMillis()))));
    Lookup.Found orders = found(watching.catalog(properties), ORDERS);

    serve(
        () ->
            Map.of(
                "storage-credentials",
                List.of(credential("s3", TestS3.SECRET_KEY, Long.MAX_VALUE / 100))));

    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreException(ActionRequiredException.class)
        .untilAsserted(() -> assertThat(manifests(orders)).hasSize(1));
  }

  @Test
  void hasTheCatalogSignItsStorageRequests() {
    server.front(
        request ->
            request.getRequestURI().equals("/v1/namespaces/db/tables/orders/sign")
                ? sign(JSON.readTree(request.getInputStream()))
                : load(request, Map.of("config", Map.of("s3.remote-signing-enabled", "true"))));

    assertThat(manifests(found(watching.catalog(properties), ORDERS))).hasSize(1);
  }

  @Test
  void readsDataFilesWithVendedCredentialsAndWithRemoteSigning() {
    RowTable rows = new RowTable(table);
    rows.append(rows.row(1L, "us"));
    TableChanges changes = TableChanges.of(properties, ORDERS);
    serve(
        () ->
            Map.of(
                "storage-credentials",
                List.of(
                    credential(
                        table.location() + "/metadata", TestS3.SECRET_KEY, Long.MAX_VALUE / 100))));
    assertThatThrownBy(changes::last).hasMessageContainingAll("/data/", "s3:GetObject");

    serve(
        () ->
            Map.of(
                "storage-credentials",
                List.of(credential("s3", TestS3.SECRET_KEY, Long.MAX_VALUE / 100))));
    assertThat(changes.last()).containsExactly("c [1,\"us\",null]");

    server.front(
        request ->
            request.getRequestURI().equals("/v1/namespaces/db/tables/orders/sign")
                ? sign(JSON.readTree(request.getInputStream()))
                : load(request, Map.of("config", Map.of("s3.remote-signing-enabled", "true"))));
    assertThat(changes.last()).containsExactly("c [1,\"us\",null]");
  }

  @Test
  void aDataFileIsGoneOnlyIfS3SaysSoAndIsNeverLookedForOnLocalDisk(@TempDir Path folder)
      throws IOException {
    TableChanges changes = TableChanges.of(lake.properties(), ORDERS);
    assertThatThrownBy(changes::last).hasMessageContainingAll("/data/eu/", "does not exist");

    Path local = PlainFiles.write(folder, FileFormat.PARQUET, Map.of());
    table.newAppend().appendFile(PlainFiles.describe(table, local, "eu")).commit();
    assertThatThrownBy(changes::last).hasMessageContaining("names the local path " + local);
  }

  @Test
  void findsASignerThatAnOlderServerNames() {
    Map<String, String> config =
        Map.of(
            "s3.remote-signing-enabled",
            "true",
            "s3.signer.uri",
            server.uri() + "/old",
            "s3.signer.endpoint",
            "s3sign");
    server.front(
        request ->
            request.getRequestURI().equals("/old/s3sign")
                ? sign(JSON.readTree(request.getInputStream()))
                : load(request, Map.of("config", config)));

    assertThat(manifests(found(watching.catalog(properties), ORDERS))).hasSize(1);
  }

  /** Counts the clients that are open. */
  public static final class CountingFileIO implements FileIO {
    static final AtomicInteger OPEN = new AtomicInteger();

    @Override
    public void initialize(Map<String, String> properties) {
      OPEN.incrementAndGet();
    }

    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput("pom.xml");
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      OPEN.decrementAndGet();
    }
  }

  @Test
  void freshCredentialsOnEveryLoadLeaveFewClientsOpen() throws IOException {
    serve(() -> Map.of("config", Map.of("s3.session-token", UUID.randomUUID().toString())));
    TableSource source =
        watching.catalog(with(properties, "io-impl", CountingFileIO.class.getName()));

    for (int i = 0; i < 100; i++) {
      found(source, ORDERS).files().open(table.location() + "/any").close();
    }

    assertThat(CountingFileIO.OPEN).hasValue(64);
    source.close();
    assertThat(CountingFileIO.OPEN).hasValue(0);
  }

  private Reply oauth(HttpServletRequest request, int seconds) throws IOException {
    if (!request.getRequestURI().equals("/token")) {
      return ("Bearer t" + tokens).equals(request.getHeader("Authorization"))
          ? null
          : Reply.error(401, "NotAuthorizedException");
    } else if ("mistyped".equals(request.getParameter("client_secret"))) {
      return new Reply(
          401, "{\"error\":\"invalid_client\",\"error_description\":\"Bad client\"}", Map.of());
    }
    grants.add(request.getParameter("grant_type"));
    return Reply.json(
        Map.of("access_token", "t" + tokens, "token_type", "bearer", "expires_in", seconds));
  }

  private void serve(Supplier<Map<String, Object>> extras) {
    server.front(request -> load(request, extras.get()));
  }

  private Reply load(HttpServletRequest request, Map<String, Object> extras) throws IOException {
    if (!request.getRequestURI().endsWith("/orders")) {
      return null;
    }
    Map<String, Object> answer = new HashMap<>(extras);
    answer.put("metadata-location", Lake.metadataLocation(table));
    answer.put(
        "metadata",
        JSON.readTree(TableMetadataParser.toJson(((BaseTable) table).operations().current())));
    return Reply.json(answer);
  }

  private static Map<String, Object> credential(String prefix, String secret, long expiresAtMs) {
    return Map.of(
        "prefix",
        prefix,
        "config",
        Map.of("s3.secret-access-key", secret, "s3.session-token-expires-at-ms", "" + expiresAtMs));
  }

  private static Reply sign(JsonNode request) throws IOException {
    SdkHttpRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                signing ->
                    signing
                        .identity(
                            AwsCredentialsIdentity.create(TestS3.ACCESS_KEY, TestS3.SECRET_KEY))
                        .request(
                            SdkHttpRequest.builder()
                                .method(SdkHttpMethod.fromValue(request.path("method").asText()))
                                .uri(request.path("uri").asText())
                                .build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, request.path("region").asText()))
            .request();
    return Reply.json(Map.of("uri", signed.getUri(), "headers", signed.headers()));
  }
}
