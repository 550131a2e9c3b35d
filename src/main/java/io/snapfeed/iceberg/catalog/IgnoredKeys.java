package io.snapfeed.iceberg.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Properties by which another tool would sign in or find its tables otherwise than the feed does.
 * They are not refused, since the feed may well reach the tables without them.
 */
public final class IgnoredKeys {
  private record Rule(Pattern keys, String remedy) {
    Rule(String keys, String remedy) {
      this(Pattern.compile(keys), remedy);
    }
  }

  private static final String ROLE_FACTORY =
      "client.factory=org.apache.iceberg.aws.AssumeRoleAwsClientFactory";

  private static final List<Rule> RULES =
      List.of(
          new Rule(
              "(s3|glue|client)\\.role-arn|hadoop\\.fs\\.s3a\\.assumed\\.role\\.arn",
              "To assume a role, set "
                  + ROLE_FACTORY
                  + ", client.assume-role.arn and client.assume-role.region."),
          new Rule("(s3|client)\\.profile-name", "Set AWS_PROFILE."),
          new Rule(
              "s3\\.anonymous|hadoop\\.fs\\.s3a\\.aws\\.credentials\\.provider",
              "Name a provider of the AWS SDK in client.credentials-provider."),
          new Rule(
              "hadoop\\.fs\\.s3a\\.bucket\\..*", "Use the s3.* keys, which apply to all buckets."),
          new Rule(
              "(hadoop\\.)?(hive\\.)?metastore\\.(sasl\\.enabled|kerberos\\.principal|catalog\\.default)",
              "The built-in Hive client reads the default catalog, without Kerberos."),
          new Rule("encryption\\.kms-(impl|type)", "The feed cannot read encrypted manifests."),
          new Rule(
              "glue\\.lakeformation-enabled",
              "Storage is read with the feed's own credentials, not with Lake Formation's. Let the"
                  + " feed's role read the tables' metadata in S3, or see \"Glue\" in"
                  + " docs/catalogs.md."));

  private IgnoredKeys() {}

  /**
   * A sentence or two for each such key.
   *
   * @param prefix of the keys in the settings, such as {@code storage.}
   */
  public static List<String> warnings(String prefix, Map<String, String> properties) {
    return properties.keySet().stream()
        .filter(key -> !properties.getOrDefault(key, "").matches("(?i)false|"))
        .sorted()
        .flatMap(
            key ->
                remedy(key, properties).stream()
                    .map(remedy -> "The feed ignores " + prefix + key + ". " + remedy))
        .toList();
  }

  private static Optional<String> remedy(String key, Map<String, String> properties) {
    if (key.equals("client.assume-role.arn") && !properties.containsKey("client.factory")) {
      return Optional.of("For Glue and S3 it needs " + ROLE_FACTORY + ".");
    }
    return RULES.stream()
        .filter(rule -> rule.keys().matcher(key).matches())
        .map(Rule::remedy)
        .findFirst();
  }
}
