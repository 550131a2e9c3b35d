package io.snapfeed.iceberg.catalog.glue;

import io.snapfeed.iceberg.catalog.CatalogConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.aws.AwsClientProperties;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;

/**
 * Who signs in to Glue. Iceberg's own Glue client knows neither a profile nor keys among its
 * properties, so it is given this class as its provider.
 */
public final class GlueCredentials implements AwsCredentialsProvider {
  private static final String PROFILE = "glue.profile-name";
  private static final String KEY_ID = "glue.access-key-id";
  private static final String SECRET = "glue.secret-access-key";
  private static final String TOKEN = "glue.session-token";

  private final AwsCredentialsProvider chosen;

  private GlueCredentials(AwsCredentialsProvider chosen) {
    this.chosen = chosen;
  }

  /** The profile, or else the keys, or else Iceberg's choice. */
  static AwsCredentialsProvider of(Map<String, String> properties) {
    String profile = properties.getOrDefault(PROFILE, "");
    return profile.isEmpty()
        ? new AwsClientProperties(properties)
            .credentialsProvider(
                properties.get(KEY_ID), properties.get(SECRET), properties.get(TOKEN))
        : ProfileCredentialsProvider.create(profile);
  }

  /** Iceberg calls it with the catalog's properties, to which it may have added null values. */
  public static GlueCredentials create(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>(properties);
    own.keySet().retainAll(Set.of(PROFILE, KEY_ID, SECRET, TOKEN));
    return new GlueCredentials(of(own));
  }

  /** The property that makes Iceberg's client sign in as the feed does, if it would not anyway. */
  public static Map<String, String> forLibrary(CatalogConfig config) {
    return config.find(PROFILE).or(() -> config.find(KEY_ID)).isPresent()
        ? Map.of(AwsClientProperties.CLIENT_CREDENTIALS_PROVIDER, GlueCredentials.class.getName())
        : Map.of();
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return chosen.resolveCredentials();
  }
}
