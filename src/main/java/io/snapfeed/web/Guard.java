package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.HashChain;
import io.snapfeed.event.Glob;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Decides who is answered.
 *
 * <p>With a token, all but the open routes need it or a reader's. Without one, a server on loopback
 * answers only requests addressed to loopback, so that a web page cannot reach it through a DNS
 * name of its own, and a server on another address serves only the open routes. Another site's
 * pages are refused in every case, since a browser would send the token along for them.
 */
public final class Guard {
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");
  private static final Access NO_TABLES = Access.reading(List.of());

  private final InetAddress address;
  private final byte @Nullable [] tokenDigest;
  private final boolean allowAnonymous;
  private final List<Reader> readers;

  private static final class Reader {
    private final byte[] tokenDigest;
    private final Access access;

    Reader(String token, List<Glob> tables) {
      this.tokenDigest = digest(token);
      this.access = Access.reading(tables);
    }
  }

  /** Guards a server on this address. Without a token, {@code allowAnonymous} opens it to all. */
  public Guard(InetAddress address, Optional<String> token, boolean allowAnonymous) {
    this(address, token, allowAnonymous, Map.of());
  }

  /** Guards a server with a token, and with more tokens that may each read some tables. */
  public Guard(InetAddress address, String token, Map<String, List<Glob>> tablesByReaderToken) {
    this(address, Optional.of(token), /* allowAnonymous= */ false, tablesByReaderToken);
  }

  private Guard(
      InetAddress address,
      Optional<String> token,
      boolean allowAnonymous,
      Map<String, List<Glob>> tablesByReaderToken) {
    this.readers =
        tablesByReaderToken.entrySet().stream()
            .map(reader -> new Reader(reader.getKey(), reader.getValue()))
            .toList();
    this.address = address;
    this.tokenDigest = token.map(Guard::digest).orElse(null);
    this.allowAnonymous = allowAnonymous;
  }

  InetAddress address() {
    return address;
  }

  /** Whether nobody can reach more than probes and metrics. */
  public boolean admitsNobody() {
    return tokenDigest == null && !allowAnonymous && !address.isLoopbackAddress();
  }

  /** Returns what the request may see, or throws its refusal. */
  Access check(Request request, boolean openRoute) {
    if (tokenDigest == null && !allowAnonymous && address.isLoopbackAddress()) {
      checkHost(request);
    }
    checkOrigin(request);
    if (openRoute) {
      // Where there are readers, a table's name is a secret, and probes and metrics may hold names.
      return readers.isEmpty() ? Access.FULL : accessOf(request).orElse(NO_TABLES);
    }
    if (admitsNobody()) {
      throw new HttpFailure(
          403,
          "This server is not on loopback and has no token, so it serves only probes and metrics."
              + " Set http.token, or http.allow-anonymous=true.");
    }
    return accessOf(request)
        .orElseThrow(
            () ->
                new HttpFailure(
                    401,
                    "This needs the token in http.token"
                        + (readers.isEmpty() ? "" : ", or a reader's")
                        + ". Send it as 'Authorization: Bearer TOKEN', or in a"
                        + " browser as the password of any user."));
  }

  private Optional<Access> accessOf(Request request) {
    byte[] presented = digest(presentedToken(request));
    if (tokenDigest == null || MessageDigest.isEqual(tokenDigest, presented)) {
      return Optional.of(Access.FULL);
    }
    return readers.stream()
        .filter(reader -> MessageDigest.isEqual(reader.tokenDigest, presented))
        .map(reader -> reader.access)
        .findFirst();
  }

  private static void checkHost(Request request) {
    if (!LOOPBACK_NAME.matcher(Request.getServerName(request)).matches()) {
      throw new HttpFailure(
          403,
          "This server answers only to localhost. To reach it by another name, such as through a"
              + " proxy, set http.token.");
    }
  }

  /** Following a link is allowed, so that links can be shared. */
  private static void checkOrigin(Request request) {
    HttpFields headers = request.getHeaders();
    String origin = headers.get(HttpHeader.ORIGIN);
    // The browser's own verdict also holds behind a proxy that rewrites Host.
    String site = headers.get("Sec-Fetch-Site");
    boolean foreignOrigin =
        origin != null
            && !"same-origin".equals(site)
            && !origin
                .replaceFirst("^https?://", "")
                .equalsIgnoreCase(headers.get(HttpHeader.HOST));
    boolean embedded =
        site != null && site.endsWith("-site") && !"document".equals(headers.get("Sec-Fetch-Dest"));
    if (foreignOrigin || embedded) {
      throw new HttpFailure(
          403,
          "Requests from another site's pages are refused. Call the API from a program, or use the"
              + " console.");
    }
  }

  private static String presentedToken(Request request) {
    String[] words =
        requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), "").split(" +", 2);
    if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
      return words[1];
    } else if (words.length == 2 && words[0].equalsIgnoreCase("Basic")) {
      try {
        String credentials = new String(Base64.getDecoder().decode(words[1]), UTF_8);
        return credentials.substring(credentials.indexOf(':') + 1);
      } catch (IllegalArgumentException e) {
        return "";
      }
    }
    return "";
  }

  /** Digests have one length, so comparing them takes the same time for every guess. */
  private static byte[] digest(String token) {
    return HashChain.hash(token.getBytes(UTF_8)).getBytes(UTF_8);
  }
}
