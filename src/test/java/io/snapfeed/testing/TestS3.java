package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.testcontainers.containers.GenericContainer;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * One real S3 server, S3Proxy, for the whole test run, in a container where Docker runs. Each test
 * keeps to a bucket of its own.
 */
public final class TestS3 {
  public static final String ACCESS_KEY = "test-access";
  public static final String SECRET_KEY = "test-secret-key";

  private static final int CONTAINER_PORT = 9000;

  private static String endpoint;

  private TestS3() {}

  public static synchronized String endpoint() {
    if (endpoint == null) {
      endpoint = Containers.areUsed() ? startContainer() : startProcess();
    }
    return endpoint;
  }

  /** Iceberg's {@code FileIO} properties for this server. */
  public static Map<String, String> properties() {
    return Map.of(
        "s3.endpoint",
        endpoint(),
        "s3.path-style-access",
        "true",
        "s3.access-key-id",
        ACCESS_KEY,
        "s3.secret-access-key",
        SECRET_KEY,
        "client.region",
        "us-east-1");
  }

  public static S3Client client() {
    return S3Client.builder()
        .endpointOverride(URI.create(endpoint()))
        .forcePathStyle(true)
        .region(Region.US_EAST_1)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
        .build();
  }

  /** For recorded tables, which name their bucket. Another test of this JVM may have made it. */
  public static void ensureBucket(String name) {
    try (S3Client client = client()) {
      if (client.listBuckets().buckets().stream().noneMatch(bucket -> bucket.name().equals(name))) {
        client.createBucket(request -> request.bucket(name));
      }
    }
  }

  /** Creates a bucket and returns it as {@code s3://name}. */
  public static String newBucket() {
    String name = "test-" + UUID.randomUUID();
    try (S3Client client = client()) {
      client.createBucket(request -> request.bucket(name));
    }
    return "s3://" + name;
  }

  private static String startContainer() {
    GenericContainer<?> server = new GenericContainer<>("andrewgaul/s3proxy:4.1.0");
    server.withEnv(
        Map.of(
            "S3PROXY_ENDPOINT",
            "http://0.0.0.0:" + CONTAINER_PORT,
            "S3PROXY_AUTHORIZATION",
            "aws-v2-or-v4",
            "S3PROXY_IDENTITY",
            ACCESS_KEY,
            "S3PROXY_CREDENTIAL",
            SECRET_KEY,
            "S3PROXY_IGNORE_UNKNOWN_HEADERS",
            "true",
            "JCLOUDS_PROVIDER",
            "transient"));
    return "http://" + Containers.start(server, CONTAINER_PORT);
  }

  private static String startProcess() {
    int port = Scratch.freePort();
    Path folder = Scratch.folder("s3");
    try {
      Path config =
          Files.writeString(
              folder.resolve("s3proxy.conf"),
              String.join(
                  "\n",
                  "s3proxy.endpoint=http://127.0.0.1:" + port,
                  "s3proxy.authorization=aws-v2-or-v4",
                  "s3proxy.identity=" + ACCESS_KEY,
                  "s3proxy.credential=" + SECRET_KEY,
                  "s3proxy.ignore-unknown-headers=true",
                  "jclouds.provider=transient",
                  "jclouds.identity=unused",
                  "jclouds.credential=unused"));
      Process server =
          new ProcessBuilder(
                  Snapfeed.JAVA,
                  "-XX:TieredStopAtLevel=1",
                  "-Xmx1g",
                  "-jar",
                  System.getProperty("s3proxy.jar"),
                  "--properties",
                  config.toString())
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("log").toFile())
              .start();
      Scratch.atExit(() -> server.destroyForcibly().onExit().join(), folder);
      await().atMost(Snapfeed.PATIENCE).until(() -> Scratch.isListening(port) || !server.isAlive());
      assertThat(server.isAlive()).as(Files.readString(folder.resolve("log"))).isTrue();
      return "http://127.0.0.1:" + port;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
