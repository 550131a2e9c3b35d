package io.snapfeed.iceberg.storage;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.apache.iceberg.exceptions.NotFoundException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Sorts the failures of storage into gone, denied and worth another try. */
final class StorageErrors {
  private static final int RANGE_NOT_SATISFIABLE = 416;

  private StorageErrors() {}

  static SnapfeedException explain(String verb, String location, Exception failure) {
    if (failure instanceof SnapfeedException explained) {
      return explained;
    } else if (failure instanceof NoSuchFileException || failure instanceof NotFoundException) {
      return new FileGoneException(location, failure);
    }
    String prefix = "Cannot " + verb + " " + location + ": ";
    Optional<SnapfeedException> signIn =
        AwsSignIn.explain(
            prefix,
            "s3.access-key-id and s3.secret-access-key for the catalog or the storage",
            failure);
    if (signIn.isPresent()) {
      return signIn.get();
    }
    String why = SnapfeedException.rootMessage(failure);
    int status = failure instanceof AwsServiceException aws ? aws.statusCode() : 0;
    String advice;
    if (failure instanceof AccessDeniedException) {
      advice = "permission denied. Let the feed's user read it.";
    } else if (status == 401 || status == 403) {
      advice =
          why
              + ". Check the credentials. They need s3:GetObject, and s3:ListBucket to tell a"
              + " missing file from a forbidden one.";
    } else if (status == 404 || status == 301) {
      advice = why + ". Check the bucket's name, client.region and s3.endpoint.";
    } else if (why.startsWith("No FileSystem for scheme")) {
      advice = why + ". Put its jars in the plugins folder, or name another FileIO with io-impl.";
    } else if (why.startsWith("Unable to load region")) {
      advice =
          "no AWS region is set. Set client.region for the catalog or the storage, or AWS_REGION.";
    } else {
      return new RetryLaterException(prefix + why, failure);
    }
    return new ActionRequiredException(prefix + advice, failure);
  }

  /** Iceberg asks S3 for the bytes from 0 on, which an empty object does not have. */
  static boolean meansEmptyObject(Exception failure) {
    return failure instanceof AwsServiceException aws && aws.statusCode() == RANGE_NOT_SATISFIABLE;
  }
}
