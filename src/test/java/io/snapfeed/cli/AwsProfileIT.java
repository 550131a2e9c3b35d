package io.snapfeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.snapfeed.testing.ClassArchive;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestS3;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Signs in by a profile, in a process with a home folder of its own. One stand-in on loopback plays
 * every AWS service but S3.
 */
class AwsProfileIT {
  private static final String CONFIG =
      """
      [profile sso]
      sso_session = corp
      sso_account_id = 123456789012
      sso_role_name = Reader

      [sso-session corp]
      sso_region = us-east-1
      sso_start_url = http://127.0.0.1/start

      [profile broken]
      sso_session = nowhere
      sso_account_id = 123456789012
      sso_role_name = Reader
      """;

  private final List<String> calls = new CopyOnWriteArrayList<>();

  @TempDir private Path home;

  private HttpServer aws;

  private record Ended(int status, String output) {}

  @BeforeEach
  void startStandIn() throws IOException {
    aws = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    aws.createContext("/", this::answer);
    aws.start();
    Files.createDirectories(home.resolve(".aws/sso/cache"));
    Files.writeString(home.resolve(".aws/config"), CONFIG);
  }

  @AfterEach
  void stopStandIn() {
    aws.stop(0);
  }

  @Test
  void readsATableWithAnSsoProfileWhoseTokenMustBeRenewed() throws Exception {
    cacheToken("old-token", Duration.ofHours(-1));
    try (Lake lake = Lake.onS3(home)) {
      Lake.append(lake.create("db.orders", 2), "eu");

      Ended scan =
          run(
              "sso",
              "scan",
              lake.warehouse() + "/db/orders",
              "--json",
              "--set=storage.s3.endpoint=" + TestS3.endpoint(),
              "--set=storage.s3.path-style-access=true");

      assertThat(scan.status()).as(scan.output()).isZero();
      assertThat(scan.output()).contains("snapshot.committed");
      assertThat(calls).containsSubsequence("/token", "/federation/credentials");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sso, '', SSO session associated with this profile",
    "sso, revoked-token, Session token not found",
    "broken, '', nowhere"
  })
  void aFailedSignInIsOneClearErrorForEachUser(String profile, String token, String why)
      throws Exception {
    if (!token.isEmpty()) {
      cacheToken(token, Duration.ofHours(1));
    }

    Ended check =
        run(
            profile,
            "check",
            "--json",
            "--set=locations=s3://lake/warehouse",
            "--set=storage.s3.endpoint=" + endpoint(),
            "--set=storage.s3.path-style-access=true",
            "--set=catalog.chain.type=glue",
            "--set=catalog.chain.glue.endpoint=" + endpoint(),
            "--set=catalog.named.type=glue",
            "--set=catalog.named.glue.endpoint=" + endpoint(),
            "--set=catalog.named.glue.profile-name=" + profile,
            "--set=catalog.signed.uri=" + endpoint(),
            "--set=catalog.signed.rest.auth.type=sigv4",
            "--set=catalog.signed.rest.signing-region=us-east-1");

    assertThat(check.status()).isOne();
    assertThat(check.output()).doesNotContain("\tat ", "    at ", "Unexpected", "revoked-token");
    assertThat(check.output().lines().filter(line -> line.contains("\"failed\"")))
        .as(check.output())
        .hasSize(4)
        .allSatisfy(
            line -> assertThat(line).contains("cannot sign in to AWS", why, "aws sso login"));
  }

  @Test
  void withoutAnyCredentialsItNamesTheKeysToSet() throws Exception {
    Ended scan = run("absent", "scan", "s3://lake/t", "--set=storage.s3.endpoint=" + endpoint());

    assertThat(scan.status()).isOne();
    assertThat(scan.output()).contains("no AWS credentials were found", "s3.access-key-id");
  }

  private void cacheToken(String token, Duration validFor) throws IOException {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Files.writeString(
        home.resolve(".aws/sso/cache/" + DigestUtils.sha1Hex("corp") + ".json"),
        """
        {"accessToken": "%s", "expiresAt": "%s", "refreshToken": "refresh", "clientId": "id",
         "clientSecret": "secret", "registrationExpiresAt": "%s", "region": "us-east-1",
         "startUrl": "http://127.0.0.1/start"}
        """
            .formatted(token, now.plus(validFor), now.plus(Duration.ofDays(1))));
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    calls.add(path);
    int status = 200;
    String body;
    if (path.equals("/token")) {
      body = "{\"accessToken\": \"new-token\", \"expiresIn\": 3600}";
    } else if ("new-token"
        .equals(exchange.getRequestHeaders().getFirst("x-amz-sso_bearer_token"))) {
      body =
          """
          {"roleCredentials": {"accessKeyId": "%s", "secretAccessKey": "%s",
           "sessionToken": "session", "expiration": %d}}
          """
              .formatted(
                  TestS3.ACCESS_KEY,
                  TestS3.SECRET_KEY,
                  Instant.now().plusSeconds(3600).toEpochMilli());
    } else {
      status = 401;
      body =
          "{\"__type\": \"UnauthorizedException\", \"message\": \"Session token not found or"
              + " invalid\"}";
    }
    exchange.getRequestBody().readAllBytes();
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  private String endpoint() {
    return "http://127.0.0.1:" + aws.getAddress().getPort();
  }

  /** The process inherits no variable, so it finds no other credentials and no other endpoint. */
  private Ended run(String profile, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(Snapfeed.JAVA, "-XX:TieredStopAtLevel=1", "-Duser.home=" + home));
    command.addAll(ClassArchive.flags(System.getProperty("java.class.path")));
    command.add(Main.class.getName());
    command.addAll(List.of(arguments));
    Path output = home.resolve("output.txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                home.toString(),
                "AWS_PROFILE",
                profile,
                "AWS_REGION",
                "us-east-1",
                "AWS_ENDPOINT_URL",
                endpoint(),
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(Snapfeed.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      return new Ended(process.exitValue(), Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }
}
