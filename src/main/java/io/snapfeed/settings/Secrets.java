package io.snapfeed.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Removes the secrets among the settings from text, since libraries quote them in their errors. */
public final class Secrets {
  public static final Secrets NONE = in(Map.of(), key -> false);

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(password|passwd|pwd|passphrase|secret[._-]?(access)?[._-]?(key)?|token|credential|jaas\\.config|authorization|cookie|(api|private|account|keystore|sse)[._-]?key|user\\.info|(account\\.key|connection-string|sas-token)\\b.*)");

  /** A webhook's URL may be all that protects it, as Slack's is, and its bodies may hold keys. */
  private static final Pattern WEBHOOK_KEY = Pattern.compile("webhook\\..*\\.(url|body)");

  /** Masking anything shorter would garble ordinary words. */
  private static final int MIN_LENGTH = 5;

  /** What to put in place of each text, longest text first. */
  private final SortedMap<String, String> replacements =
      new TreeMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private Secrets() {}

  static Secrets in(Map<String, String> settings, Predicate<String> alsoSecret) {
    Secrets secrets = new Secrets();
    settings.forEach(
        (key, value) -> {
          // A password too short to mask everywhere is still masked inside its URL.
          String masked = EmbeddedSecrets.mask(value);
          if (!masked.equals(value)) {
            secrets.replacements.putIfAbsent(value, masked);
          }
          EmbeddedSecrets.in(value).forEach(secrets::add);
          if (WEBHOOK_KEY.matcher(key).matches()) {
            secrets.add(value);
          } else if (alsoSecret.test(key) || SECRET_KEY.matcher(key).matches()) {
            secrets.add(value);
            secrets.add(value.substring(Math.max(value.indexOf(':'), value.indexOf(' ')) + 1));
          }
        });
    return secrets;
  }

  /** Whether a setting's whole value is a secret, as far as its key tells. */
  public static boolean isSecretKey(String key) {
    return WEBHOOK_KEY.matcher(key).matches() || SECRET_KEY.matcher(key).matches();
  }

  /** These secrets and some more. */
  Secrets and(Collection<String> more) {
    Secrets all = new Secrets();
    all.replacements.putAll(replacements);
    more.forEach(all::add);
    return all;
  }

  public String scrub(String text) {
    String scrubbed = text;
    for (Map.Entry<String, String> replacement : replacements.entrySet()) {
      scrubbed = scrubbed.replace(replacement.getKey(), replacement.getValue());
    }
    return scrubbed;
  }

  /** A library may quote a secret after it has put it into a URL, or taken it out of one. */
  private void add(String secret) {
    String decoded =
        URLDecoder.decode(
            secret.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    Stream.of(secret, decoded, URLEncoder.encode(secret, UTF_8))
        .filter(form -> form.length() >= MIN_LENGTH)
        .forEach(form -> replacements.put(form, EmbeddedSecrets.MASK));
  }
}
