package io.snapfeed.archive.store;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A prefix on S3, or on a server like it that honours {@code If-None-Match}. */
public final class S3Store implements ObjectStore {
  private static final int PRECONDITION_FAILED = 412;

  /** S3's answer while another conditional write of the key is under way. Either may yet fail. */
  private static final int CONFLICT = 409;

  private static final int MAX_ATTEMPTS = 5;

  private final S3Client client;
  private final String bucket;
  private final String prefix;

  /** Takes a location such as {@code s3://bucket/prefix}, and takes over the client. */
  public S3Store(S3Client client, String location) {
    String[] parts = location.substring(location.indexOf("://") + "://".length()).split("/", 2);
    this.client = client;
    this.bucket = parts[0];
    this.prefix = parts.length == 1 || parts[1].isEmpty() ? "" : parts[1] + "/";
  }

  @Override
  public Optional<byte[]> read(String key, int maxBytes) {
    try (var body = client.getObject(request -> request.bucket(bucket).key(prefix + key))) {
      byte[] bytes =
          requireNonNullElse(body.response().contentLength(), 0L) > maxBytes
              ? null
              : body.readNBytes(maxBytes + 1);
      if (bytes == null || bytes.length > maxBytes) {
        body.abort();
        throw tooLarge(key, maxBytes);
      }
      return Optional.of(bytes);
    } catch (NoSuchKeyException e) {
      return Optional.empty();
    } catch (SdkException | IOException e) {
      throw failure("read", key, e);
    }
  }

  @Override
  public boolean create(String key, byte[] bytes) {
    for (int attempt = 1; ; attempt++) {
      try {
        client.putObject(
            request -> request.bucket(bucket).key(prefix + key).ifNoneMatch("*"),
            RequestBody.fromBytes(bytes));
        return true;
      } catch (SdkException e) {
        if (status(e) == PRECONDITION_FAILED) {
          return false;
        } else if (status(e) != CONFLICT || attempt == MAX_ATTEMPTS) {
          throw failure("write", key, e);
        }
      }
    }
  }

  @Override
  public void replace(String key, byte[] bytes) {
    try {
      client.putObject(
          request -> request.bucket(bucket).key(prefix + key), RequestBody.fromBytes(bytes));
    } catch (SdkException e) {
      throw failure("write", key, e);
    }
  }

  @Override
  public List<String> list(String folder) {
    String start = prefix + (folder.isEmpty() ? "" : folder + "/");
    Set<String> names = new TreeSet<>();
    try {
      for (var page :
          client.listObjectsV2Paginator(
              request -> request.bucket(bucket).prefix(start).delimiter("/"))) {
        page.contents().forEach(object -> names.add(object.key().substring(start.length())));
        page.commonPrefixes()
            .forEach(
                child ->
                    names.add(
                        child.prefix().substring(start.length(), child.prefix().length() - 1)));
      }
    } catch (SdkException e) {
      throw failure("list", folder, e);
    }
    names.remove("");
    return List.copyOf(names);
  }

  @Override
  public String locate(String key) {
    return ("s3://" + bucket + "/" + prefix + key).replaceFirst("/$", "");
  }

  @Override
  public void close() {
    client.close();
  }

  private SnapfeedException failure(String attempt, String key, Exception cause) {
    String message =
        "Cannot "
            + attempt
            + " "
            + locate(key)
            + ": "
            + SnapfeedException.rootMessage(cause).replaceFirst("\\.$", "")
            + ". ";
    int status = status(cause);
    return status == 0 || status == CONFLICT || status == 429 || status >= 500
        ? new RetryLaterException(
            message + "Check that S3 can be reached, and the archive.s3.* settings.", cause)
        : new ActionRequiredException(
            message + "Check the bucket, the rights on it and the archive.s3.* settings.", cause);
  }

  private static int status(Exception failure) {
    return failure instanceof S3Exception answer ? answer.statusCode() : 0;
  }
}
