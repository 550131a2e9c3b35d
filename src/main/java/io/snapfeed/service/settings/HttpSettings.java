package io.snapfeed.service.settings;

import io.snapfeed.error.UsageException;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.web.Guard;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Where the HTTP server listens, and whom it answers. */
public final class HttpSettings {
  private static final int MIN_TOKEN = 8;

  public static final Setting<Integer> PORT =
      new Setting<>(
          "http.port",
          "8080",
          Values.integer(0, 65_535),
          "Port of the probes, metrics, API and console; 0 takes any free port.");
  static final Setting<InetAddress> HOST =
      new Setting<>(
          "http.host",
          "127.0.0.1",
          HttpSettings::address,
          "Address that the HTTP server listens on, such as `0.0.0.0`. On any but loopback, all but"
              + " `/healthz`, `/readyz` and `/metrics` needs `http.token`.");
  static final Setting<String> TOKEN =
      new Setting<>(
          "http.token",
          null,
          HttpSettings::token,
          "Secret that the API, the console and the control routes ask for: as a bearer token, or"
              + " in a browser as the password of any user.");
  static final Setting<Boolean> ALLOW_ANONYMOUS =
      new Setting<>(
          "http.allow-anonymous",
          "false",
          Values::flag,
          "Without `http.token`, lets anyone who reaches `http.host` read the API and pause tables."
              + " For a server behind a proxy that checks users itself.");

  static final List<Setting<?>> ALL = List.of(PORT, HOST, TOKEN, ALLOW_ANONYMOUS);

  private HttpSettings() {}

  public static Guard guard(Settings settings) {
    if (settings.isGiven(TOKEN) && settings.get(ALLOW_ANONYMOUS)) {
      throw new UsageException(
          "Cannot use both http.token and http.allow-anonymous=true. Remove one of them.");
    }
    return new Guard(settings.get(HOST), settings.find(TOKEN), settings.get(ALLOW_ANONYMOUS));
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
