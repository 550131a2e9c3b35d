package io.snapfeed.web;

import java.util.Map;

/** Ends a request with a status and a message that is written for the user. */
final class HttpFailure extends RuntimeException {
  private final int status;
  private final transient Map<String, Object> details;

  HttpFailure(int status, String message) {
    this(status, message, Map.of());
  }

  /** The details are more fields of the answer, beside {@code error}. */
  HttpFailure(int status, String message, Map<String, Object> details) {
    super(message, null, false, false);
    this.status = status;
    this.details = details;
  }

  static HttpFailure badRequest(String message) {
    return new HttpFailure(400, message);
  }

  static HttpFailure notFound(String message) {
    return new HttpFailure(404, message);
  }

  int status() {
    return status;
  }

  Map<String, Object> details() {
    return details;
  }
}
