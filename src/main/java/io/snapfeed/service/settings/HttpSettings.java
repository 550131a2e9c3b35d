package io.snapfeed.service.settings;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.web.Guard;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where the HTTP server listens, and whom it answers. */
public final class HttpSettings {
  private static final int MIN_TOKEN = 8;

  public static final Setting<Integer> PORT =
      new Setting<>(
          "http.port",
          "8080",
          Values.integer(0, 65_535),
          "The port for the health probes, the metrics, the API and the console. `0` takes any free"
              + " port.");
  static final Setting<InetAddress> HOST =
      new Setting<>(
          "http.host",
          "127.0.0.1",
          HttpSettings::address,
          "The address that the HTTP server listens on, such as `0.0.0.0`. If this is not a"
              + " loopback address, you must set `http.token` to use anything but `/healthz`,"
              + " `/readyz` and `/metrics`.");
  static final Setting<String> TOKEN =
      new Setting<>(
          "http.token",
          null,
          HttpSettings::token,
          "The secret that the API, the console and the control routes require. Send it as a bearer"
              + " token. In a browser, enter it as the password, with any user name.");
  static final Setting<Boolean> ALLOW_ANONYMOUS =
      new Setting<>(
          "http.allow-anonymous",
          "false",
          Values::flag,
          "If `true` and `http.token` is not set, anyone who can reach `http.host` may read the API"
              + " and pause tables. Use this only behind a proxy that authenticates users.");
  static final Setting<String> READER_TOKEN =
      new Setting<>(
          "http.reader.NAME.token",
          null,
          HttpSettings::token,
          "A secret that lets a team read its own tables in the API and the console, and do nothing"
              + " else. The team sends it in the same way as `http.token`, which must also be"
              + " set.");
  static final Setting<List<Glob>> READER_TABLES =
      new Setting<>(
          "http.reader.NAME.tables",
          null,
          TableSettings::globs,
          "Globs of the tables that this reader may see, such as `lake.shop.*`.");

  static final List<Setting<?>> ALL =
      List.of(PORT, HOST, TOKEN, ALLOW_ANONYMOUS, READER_TOKEN, READER_TABLES);

  private HttpSettings() {}

  public static Guard guard(Settings settings) {
    if (settings.isGiven(TOKEN) && settings.get(ALLOW_ANONYMOUS)) {
      throw new UsageException(
          "Cannot use both http.token and http.allow-anonymous=true. Remove one of them.");
    }
    List<String> readers = settings.names(READER_TOKEN);
    if (readers.isEmpty()) {
      return new Guard(settings.get(HOST), settings.find(TOKEN), settings.get(ALLOW_ANONYMOUS));
    } else if (settings.get(ALLOW_ANONYMOUS)) {
      throw new UsageException(
          "Cannot use http.reader.%s with http.allow-anonymous=true, which shows every table to anybody. Set http.token in its place."
              .formatted(readers.get(0)));
    } else if (!settings.isGiven(TOKEN)) {
      throw new UsageException(
          "Cannot use http.reader.%s without http.token, since a request without a token would see every table. Set http.token too."
              .formatted(readers.get(0)));
    }
    return new Guard(settings.get(HOST), settings.get(TOKEN), tablesByToken(settings, readers));
  }

  /** Every table glob of the readers, with its setting's key. */
  public static List<Map.Entry<String, Glob>> globs(Settings settings) {
    return TableSettings.globsByKey(settings, READER_TABLES);
  }

  private static Map<String, List<Glob>> tablesByToken(Settings settings, List<String> readers) {
    Map<String, String> keysByToken = new HashMap<>(Map.of(settings.get(TOKEN), TOKEN.key()));
    Map<String, List<Glob>> tablesByToken = new LinkedHashMap<>();
    for (String reader : readers) {
      Setting<String> token = READER_TOKEN.named(reader);
      Setting<List<Glob>> tables = READER_TABLES.named(reader);
      if (!settings.isGiven(token)) {
        throw new UsageException(
            "The reader %s has no token. Set %s.".formatted(reader, token.key()));
      } else if (settings.find(tables).orElse(List.of()).isEmpty()) {
        throw new UsageException(
            "The reader %s has no tables. Name them in %s, or give * for all."
                .formatted(reader, tables.key()));
      }
      String sameToken = keysByToken.put(settings.get(token), token.key());
      if (sameToken != null) {
        throw new UsageException(
            "%s is the same as %s. Give each a token of its own."
                .formatted(token.key(), sameToken));
      }
      tablesByToken.put(settings.get(token), settings.get(tables));
    }
    return tablesByToken;
  }

  private static InetAddress address(String host) {
    try {
      return InetAddress.getAllByName(host)[0];
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "expected an address of this machine, such as 127.0.0.1 or 0.0.0.0", e);
    }
  }

  private static String token(String text) {
    if (!text.matches("\\p{Graph}{" + MIN_TOKEN + ",}")) {
      throw new IllegalArgumentException(
          "expected at least " + MIN_TOKEN + " ASCII characters without spaces");
    }
    return text;
  }
}
