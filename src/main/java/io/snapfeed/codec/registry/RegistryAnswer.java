package io.snapfeed.codec.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.error.ActionRequiredException;
import java.util.function.Predicate;

/**
 * What a registry answered.
 *
 * @param body missing if it was not JSON
 * @param failure the start of an error message: what was asked of whom, and what it said
 */
record RegistryAnswer(int status, JsonNode body, String failure) {
  /** Whether the registry has no such subject, or no such schema. */
  boolean isNotFound() {
    int code = body.path("error_code").asInt();
    return code == 40401 || code == 40403;
  }

  boolean isTemporary() {
    return status == 408 || status == 429 || status >= 500;
  }

  /** A field of a successful answer. Any other answer is thrown as a refusal. */
  JsonNode field(String name, Predicate<JsonNode> wellFormed) {
    if (status == 401 || status == 403) {
      throw refusal(
          "Check registry.user and registry.password, or registry.token, and their rights.");
    }
    if (status != 200 || !wellFormed.test(body.path(name))) {
      throw refusal("This answer does not look like a schema registry's. Check registry.url.");
    }
    return body.path(name);
  }

  ActionRequiredException refusal(String remedy) {
    return new ActionRequiredException(failure + " " + remedy);
  }
}
