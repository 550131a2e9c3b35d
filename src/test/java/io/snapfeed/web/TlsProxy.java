package io.snapfeed.web;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.snapfeed.testing.SelfSigned;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * A reverse proxy with TLS that serves a console's GET requests under a path, and rewrites Host.
 */
final class TlsProxy implements AutoCloseable {
  private static final String PATH = "/tools/snapfeed";
  private static final Set<String> OWN_HEADERS =
      Set.of("host", "connection", "content-length", "transfer-encoding");

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;
  private final Http upstream;

  TlsProxy(Path folder, String upstreamUrl) throws IOException, GeneralSecurityException {
    upstream = new Http(upstreamUrl);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(SelfSigned.serverContext(folder)));
    server.setExecutor(threads);
    server.createContext(PATH + "/", this::forward);
    server.start();
  }

  /** The console's address, with a browser's user and password in it. */
  String url(String password) {
    return "https://anyone:%s@127.0.0.1:%d%s/"
        .formatted(password, server.getAddress().getPort(), PATH);
  }

  private void forward(HttpExchange exchange) throws IOException {
    String[] headers =
        exchange.getRequestHeaders().entrySet().stream()
            .filter(header -> isPassedOn(header.getKey()))
            .flatMap(header -> Stream.of(header.getKey(), header.getValue().get(0)))
            .toArray(String[]::new);
    HttpResponse<InputStream> answer =
        upstream.open(exchange.getRequestURI().toString().substring(PATH.length()), headers);
    exchange
        .getResponseHeaders()
        .putAll(HttpHeaders.of(answer.headers().map(), (name, value) -> isPassedOn(name)).map());
    exchange.sendResponseHeaders(answer.statusCode(), 0);
    try (InputStream in = answer.body();
        OutputStream out = exchange.getResponseBody()) {
      byte[] buffer = new byte[8192];
      for (int length; (length = in.read(buffer)) >= 0; out.flush()) {
        out.write(buffer, 0, length);
      }
    }
  }

  private static boolean isPassedOn(String header) {
    return !OWN_HEADERS.contains(header.toLowerCase(Locale.ROOT));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
