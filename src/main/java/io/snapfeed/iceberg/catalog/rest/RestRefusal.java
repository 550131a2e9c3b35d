package io.snapfeed.iceberg.catalog.rest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.regex.Pattern;

/** A REST catalog's answer that is an error, or that of a proxy in front of it. */
final class RestRefusal extends RuntimeException {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_BODY = 64 << 10;

  /**
   * The specification's two types, and their near spellings. Not {@code NotFoundException}, which
   * is a missing metadata file, nor Lakekeeper's {@code TableActionForbidden}, which may be a
   * denial.
   */
  private static final Pattern ABSENCE =
      Pattern.compile(
          "(nosuch(iceberg)?(table|namespace)|(table|namespace)notfound)(exception|error)?");

  /** Open-source Unity Catalog gives all its errors one type, and tells them apart in words. */
  private static final Pattern UNITY_ABSENCE =
      Pattern.compile("HTTP 404 BaseException: (Table|Schema) not found: ");

  private final int status;
  private final String type;

  private RestRefusal(int status, String type, String message) {
    super(("HTTP " + status + " " + type).strip() + (message.isEmpty() ? "" : ": " + message));
    this.status = status;
    this.type = type;
  }

  static RestRefusal read(int status, InputStream body) throws IOException {
    try {
      JsonNode answer = JSON.readTree(body.readNBytes(MAX_BODY));
      JsonNode error = answer.path("error");
      return new RestRefusal(
          status,
          error.path("type").asText(),
          error.path("message").asText(answer.path("message").asText()));
    } catch (JsonProcessingException e) {
      return new RestRefusal(status, "", "");
    }
  }

  int status() {
    return status;
  }

  /**
   * Whether the catalog itself says that there is no such table or namespace. Iceberg's client
   * takes any 404 for that, but one from a proxy or a wrong prefix would then drop every table.
   */
  boolean meansAbsent() {
    return status == 404
        && (ABSENCE.matcher(type.toLowerCase(Locale.ROOT).replace("_", "")).matches()
            || UNITY_ABSENCE.matcher(String.valueOf(getMessage())).lookingAt());
  }

  boolean meansSignedOut() {
    return status == 401 || status == 419;
  }

  boolean meansDenied() {
    return status == 403 || (status == 404 && type.endsWith("Forbidden"));
  }
}
