package io.snapfeed.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.iceberg.catalog.remote.RequestGate;
import io.snapfeed.iceberg.catalog.rest.RestHttp;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The usual names of catalog properties, and how Flink, Spark and PyIceberg spell them. */
public final class CatalogKeys {
  /** Each other spelling, and Iceberg's for it. Earlier ones win. */
  private static final List<Map.Entry<String, String>> ALIASES =
      List.of(
          Map.entry("catalog-type", "type"),
          Map.entry("catalog-name", "name"),
          Map.entry("s3.region", "client.region"),
          Map.entry("glue.region", "client.region"),
          Map.entry("client.access-key-id", "s3.access-key-id"),
          Map.entry("client.secret-access-key", "s3.secret-access-key"),
          Map.entry("client.session-token", "s3.session-token"),
          Map.entry("client.access-key-id", "glue.access-key-id"),
          Map.entry("client.secret-access-key", "glue.secret-access-key"),
          Map.entry("client.session-token", "glue.session-token"),
          Map.entry("client.access-key-id", "rest.access-key-id"),
          Map.entry("client.secret-access-key", "rest.secret-access-key"),
          Map.entry("client.session-token", "rest.session-token"),
          Map.entry("hadoop.fs.s3a.endpoint", "s3.endpoint"),
          Map.entry("hadoop.fs.s3a.access.key", "s3.access-key-id"),
          Map.entry("hadoop.fs.s3a.secret.key", "s3.secret-access-key"),
          Map.entry("hadoop.fs.s3a.path.style.access", "s3.path-style-access"),
          Map.entry("hadoop.hive.metastore.uris", "uri"));

  /** Keys that a mistyped one may have meant, and those that only look like one of them. */
  public static final Set<String> WELL_KNOWN =
      Stream.concat(
              ALIASES.stream().flatMap(alias -> Stream.of(alias.getKey(), alias.getValue())),
              Stream.of(
                  "warehouse",
                  "prefix",
                  "credential",
                  "token",
                  "scope",
                  "audience",
                  "resource",
                  "ugi",
                  "oauth2-server-uri",
                  "catalog-impl",
                  "io-impl",
                  "rest-page-size",
                  RequestGate.BUDGET,
                  CatalogConfig.TIMEOUT,
                  "token-refresh-enabled",
                  "token-exchange-enabled",
                  "rest.auth.type",
                  "rest.sigv4-enabled",
                  "rest.signing-name",
                  "rest.signing-region",
                  RestHttp.CONNECT_TIMEOUT,
                  RestHttp.SOCKET_TIMEOUT,
                  "jdbc.user",
                  "jdbc.password",
                  "glue.id",
                  "glue.endpoint",
                  "glue.profile-name",
                  "client.factory",
                  "client.credentials-provider",
                  "s3.force-virtual-addressing",
                  "s3.remote-signing-enabled"))
          .collect(Collectors.toUnmodifiableSet());

  private static final Pattern FLAG = Pattern.compile(".*([.-]enabled|path-style-access)");
  private static final Pattern SQLITE = Pattern.compile("sqlite(?:\\+\\w+)?:///(.+)");
  private static final Pattern SQL_SERVER =
      Pattern.compile(
          "(postgres(?:ql)?|mysql|mariadb)(?:\\+\\w+)?://(?:([^:/@]*)(?::(.*))?@)?([^@]*)");

  private CatalogKeys() {}

  /** Adds Iceberg's spelling of each key that is given in another. */
  public static Map<String, String> respell(Map<String, String> given) {
    Map<String, String> properties = new TreeMap<>(given);
    // In Flink, type=iceberg names the connector.
    properties.remove("type", "iceberg");
    for (Map.Entry<String, String> alias : ALIASES) {
      if (given.containsKey(alias.getKey())) {
        properties.putIfAbsent(alias.getValue(), given.get(alias.getKey()));
      }
    }
    properties.replace("type", "sql", "jdbc");
    if (given.containsKey("s3.force-virtual-addressing")) {
      properties.putIfAbsent(
          "s3.path-style-access",
          String.valueOf(!Boolean.parseBoolean(given.get("s3.force-virtual-addressing"))));
    }
    // Iceberg's library takes any word but "true" for false.
    properties.replaceAll(
        (key, value) ->
            FLAG.matcher(key).matches() && value.matches("(?i)yes|on|1") ? "true" : value);
    respellS3a(given, properties);
    respellSqlAlchemy(properties);
    return Collections.unmodifiableMap(properties);
  }

  /** Which of the given keys {@link #respell} makes a property from. */
  public static String sourceOf(String property, Map<String, String> given) {
    String value = respell(given).get(property);
    Function<String, Map<String, String>> alone =
        key -> respell(Map.of(key, given.getOrDefault(key, "")));
    return given.keySet().stream()
        .filter(key -> alone.apply(key).containsKey(property))
        .min(Comparator.comparing(key -> !Objects.equals(alone.apply(key).get(property), value)))
        .orElseThrow();
  }

  /** Hadoop takes an endpoint without a scheme, and leaves AWS's central one to the SDK. */
  private static void respellS3a(Map<String, String> given, Map<String, String> properties) {
    Function<String, Optional<String>> s3a =
        key ->
            Optional.ofNullable(given.get("hadoop.fs.s3a." + key))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    if (!given.containsKey("s3.endpoint")) {
      boolean isPlain =
          s3a.apply("connection.ssl.enabled").filter("false"::equalsIgnoreCase).isPresent();
      properties.remove("s3.endpoint");
      s3a.apply("endpoint")
          .filter(endpoint -> !endpoint.equals("s3.amazonaws.com"))
          .map(
              endpoint ->
                  endpoint.contains("://")
                      ? endpoint
                      : (isPlain ? "http://" : "https://") + endpoint)
          .ifPresent(endpoint -> properties.put("s3.endpoint", endpoint));
    }
    s3a.apply("endpoint.region")
        .ifPresent(region -> properties.putIfAbsent("client.region", region));
    if (s3a.apply("access.key").equals(Optional.ofNullable(properties.get("s3.access-key-id")))) {
      s3a.apply("session.token")
          .ifPresent(token -> properties.putIfAbsent("s3.session-token", token));
    }
  }

  private static void respellSqlAlchemy(Map<String, String> properties) {
    String uri = properties.getOrDefault("uri", "");
    Matcher sqlite = SQLITE.matcher(uri);
    // PostgreSQL's driver would take a user and password before the host for part of its name.
    Matcher server = SQL_SERVER.matcher(uri.replaceFirst("^jdbc:(?=postgresql://[^/?@]*@)", ""));
    if (sqlite.matches()) {
      properties.put("uri", "jdbc:sqlite:" + sqlite.group(1));
    } else if (server.matches()) {
      String driver = server.group(1).startsWith("postgres") ? "postgresql" : server.group(1);
      properties.put("uri", "jdbc:" + driver + "://" + server.group(4));
      Optional.ofNullable(server.group(2))
          .ifPresent(user -> properties.putIfAbsent("jdbc.user", unescape(user)));
      Optional.ofNullable(server.group(3))
          .ifPresent(password -> properties.putIfAbsent("jdbc.password", unescape(password)));
    }
  }

  /** A plus, and a percent sign that starts no escape, stand for themselves. */
  private static String unescape(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
