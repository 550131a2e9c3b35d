package io.snapfeed.archive.store;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** How to reach S3. Whatever is null is left to the AWS SDK's usual variables and profiles. */
public record S3Access(
    @Nullable URI endpoint,
    @Nullable String region,
    boolean pathStyle,
    @Nullable String accessKeyId,
    @Nullable String secretAccessKey) {
  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(5);

  public S3Access {
    if ((accessKeyId == null) != (secretAccessKey == null)) {
      throw new UsageException(
          "Give both archive.s3.access-key-id and archive.s3.secret-access-key, or neither.");
    }
  }

  public S3Store open(String location) {
    S3ClientBuilder client =
        S3Client.builder()
            .forcePathStyle(pathStyle)
            .overrideConfiguration(calls -> calls.apiCallTimeout(CALL_TIMEOUT));
    if (endpoint != null) {
      client.endpointOverride(endpoint);
    }
    if (region != null) {
      client.region(Region.of(region));
    }
    if (accessKeyId != null && secretAccessKey != null) {
      client.credentialsProvider(
          StaticCredentialsProvider.create(
              AwsBasicCredentials.create(accessKeyId, secretAccessKey)));
    }
    try {
      return new S3Store(client.build(), location);
    } catch (SdkException e) {
      throw new UsageException(
          "Cannot open %s: set archive.s3.region or AWS_REGION. %s"
              .formatted(location, SnapfeedException.rootMessage(e)),
          e);
    }
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "S3 at " + requireNonNullElse(endpoint, "AWS");
  }
}
