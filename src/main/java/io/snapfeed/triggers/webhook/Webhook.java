package io.snapfeed.triggers.webhook;

import io.snapfeed.event.Glob;
import io.snapfeed.event.Trigger;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.crypto.spec.SecretKeySpec;

/**
 * One receiver, as the settings describe it. Its URLs, headers and keys may all be secrets.
 *
 * @param signingKeys each gives one signature, so that a key can be replaced without an outage
 * @param minInterval zero for a call for each trigger
 * @param timeout for a whole request, with its answer
 */
public record Webhook(
    String name,
    URI url,
    List<Glob> tables,
    Set<Occasion> on,
    List<SecretKeySpec> signingKeys,
    Optional<Login> login,
    Map<String, String> headers,
    Optional<BodyTemplate> body,
    Duration minInterval,
    Duration timeout) {

  /** What a webhook can be called for. */
  public enum Occasion {
    DATA,
    SCHEMA,
    DROP,
    GAP,
    ALERT
  }

  /** The request that gives a bearer token. The body is JSON or a form. */
  public record Login(URI url, String body) {
    public boolean isJson() {
      return body.startsWith("{");
    }
  }

  public boolean takesAlerts() {
    return on.contains(Occasion.ALERT);
  }

  public boolean takesTriggers() {
    return !on.equals(Set.of(Occasion.ALERT));
  }

  boolean wants(Trigger trigger) {
    return (trigger.dataChanged() && on.contains(Occasion.DATA))
        || (trigger.schemaChanged() && on.contains(Occasion.SCHEMA))
        || (trigger.dropped() && on.contains(Occasion.DROP))
        || (trigger.gap() && on.contains(Occasion.GAP));
  }

  @Override
  public String toString() {
    return "webhook " + name;
  }
}
