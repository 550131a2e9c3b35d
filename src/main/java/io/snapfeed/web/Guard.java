package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.HashChain;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Decides who is answered.
 *
 * <p>With a token, all but the open routes need it. Without one, a server on loopback answers only
 * requests addressed to loopback, so that a web page cannot reach it through a DNS name of its own,
 * and a server on another address serves only the open routes. Another site's pages are refused in
 * every case, since a browser would send the token along for them.
 */
public final class Guard {
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");

  private final InetAddress address;
  private final byte @Nullable [] tokenDigest;
  private final boolean allowAnonymous;

  /** Guards a server on this address. Without a token, {@code allowAnonymous} opens it to all. */
  public Guard(InetAddress address, Optional<String> token, boolean allowAnonymous) {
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

  void check(Request request, boolean openRoute) {
    if (tokenDigest == null && !allowAnonymous && address.isLoopbackAddress()) {
      checkHost(request);
    }
    checkOrigin(request);
    if (openRoute) {
      return;
    }
    if (admitsNobody()) {
      throw new HttpFailure(
          403,
          "This server is not on loopback and has no token, so it serves only probes and metrics."
              + " Set http.token, or http.allow-anonymous=true.");
    }
    if (tokenDigest != null
        && !MessageDigest.isEqual(tokenDigest, digest(presentedToken(request)))) {
      throw new HttpFailure(
          401,
          "This needs the token in http.token. Send it as 'Authorization: Bearer TOKEN', or in a"
              + " browser as the password of any user.");
    }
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
