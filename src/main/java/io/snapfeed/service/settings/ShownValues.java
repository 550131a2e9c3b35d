package io.snapfeed.service.settings;

import static io.snapfeed.settings.EmbeddedSecrets.MASK;

import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.settings.EmbeddedSecrets;
import io.snapfeed.settings.Secrets;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.WrittenSetting;
import java.util.regex.Pattern;

/**
 * Decides how much of a setting's value a listing shows. A listing prints every value, and people
 * paste it into tickets, so it hides all that the log or a record would hide, and more.
 */
final class ShownValues {
  /** Any header may carry a credential, and libraries have keys such as gcs.encryption-key. */
  private static final Pattern SUSPECT_KEY =
      Pattern.compile("(?i).*\\.headers?\\..*|(catalog|storage|kafka)\\..*key");

  /** A token may stand in an HTTP URL as the user's name, or under any name in the query. */
  private static final Pattern URL_USER = Pattern.compile("(?i)(https?://)[^/@:\\s]++(?=:?@)");

  private static final Pattern HTTP_URL = Pattern.compile("(?is)https?://.*");
  private static final Pattern QUERY_VALUE = Pattern.compile("([?&][^=&?\\s]++=)(?!\\$?\\{)[^&]++");

  private final Secrets secrets;
  private final Redaction redaction;

  ShownValues(Settings settings) {
    this.secrets = settings.secrets();
    this.redaction = FeedSettings.redaction(settings);
  }

  /** A value as it was written. A reference is shown in place of the text that it stands for. */
  String of(String key, WrittenSetting written) {
    return written.isReference() ? written.value() : withoutSecrets(key, written.value());
  }

  /** A value that was made from another setting, and is as secret as that setting. */
  String derived(String key, String value, String sourceKey, WrittenSetting source) {
    if (source.hasReference()) {
      return key.equals(sourceKey) ? of(key, source) : MASK;
    }
    return isSecret(sourceKey) ? MASK : withoutSecrets(key, value);
  }

  private String withoutSecrets(String key, String value) {
    if (!value.isEmpty() && isSecret(key)) {
      return MASK;
    }
    String masked =
        URL_USER.matcher(secrets.scrub(EmbeddedSecrets.mask(value))).replaceAll("$1" + MASK);
    return HTTP_URL.matcher(masked).matches()
        ? QUERY_VALUE.matcher(masked).replaceAll("$1" + MASK)
        : masked;
  }

  private boolean isSecret(String key) {
    return Secrets.isSecretKey(key)
        || SUSPECT_KEY.matcher(key).matches()
        || Redaction.DEFAULT.hides(key)
        || redaction.hides(key);
  }
}
