package io.snapfeed.wake;

import io.snapfeed.error.UsageException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.SqsClientBuilder;

/** How to reach an SQS queue. What is empty is left to the AWS SDK's variables and profiles. */
public record QueueAccess(
    URI url,
    Optional<String> region,
    Optional<String> accessKeyId,
    Optional<String> secretAccessKey) {
  private static final Pattern REGION_IN_HOST =
      Pattern.compile("(?:^|\\.)([a-z]{2,4}(?:-[a-z]+)+-\\d)\\.");
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(40);

  public QueueAccess {
    if (accessKeyId.isPresent() != secretAccessKey.isPresent()) {
      throw new UsageException(
          "Give both wake.sqs.access-key-id and wake.sqs.secret-access-key, or neither.");
    }
  }

  /** Reads a queue's URL as a setting. */
  public static URI url(String text) {
    if (!text.matches("https?://[A-Za-z0-9.-]+(:\\d{1,5})?(/[\\w.-]+)+")
        || URI.create(text).getHost() == null) {
      throw new IllegalArgumentException(
          "expected a queue's URL, such as"
              + " https://sqs.eu-west-1.amazonaws.com/123456789012/commits");
    }
    return URI.create(text);
  }

  /** The URL's host is the endpoint, so private endpoints and compatible queues need no setting. */
  SqsClient client() {
    SqsClientBuilder client =
        SqsClient.builder()
            .endpointOverride(URI.create(url.getScheme() + "://" + url.getAuthority()))
            .overrideConfiguration(calls -> calls.apiCallTimeout(CALL_TIMEOUT));
    knownRegion().map(Region::of).ifPresent(client::region);
    accessKeyId.ifPresent(
        id ->
            client.credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(id, secretAccessKey.orElseThrow()))));
    return client.build();
  }

  Optional<String> knownRegion() {
    return region.or(
        () ->
            REGION_IN_HOST
                .matcher(url.getAuthority())
                .results()
                .map(found -> found.group(1))
                .findFirst());
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return url.toString();
  }
}
