package io.snapfeed.web;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Serves routes over HTTP. */
public final class WebServer implements AutoCloseable {
  /** More than all slow routes together may hold, so that a probe always finds a thread. */
  private static final int MAX_THREADS = 160;

  private final Server server;
  private final String url;

  private WebServer(Server server, String url) {
    this.server = server;
    this.url = url;
  }

  /**
   * Listens on the guard's address.
   *
   * @param port 0 for any free port
   * @param scrub removes secrets from the text of an error
   */
  public static WebServer start(
      Guard guard, int port, List<Route> routes, UnaryOperator<String> scrub) {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 2);
    threads.setName("http");
    threads.setDaemon(true);
    threads.setStopTimeout(1000);
    Server server = new Server(threads);
    ServerConnector connector =
        new ServerConnector(server, 1, 1, new HttpConnectionFactory(configuration()));
    connector.setHost(guard.address().getHostAddress());
    connector.setPort(port);
    server.addConnector(connector);
    server.setHandler(new Router(routes, guard, scrub));
    server.setErrorHandler(
        (request, response, callback) -> {
          Router.sendError(
              response,
              response.getStatus(),
              "Cannot answer the request: " + request.getAttribute(ErrorHandler.ERROR_MESSAGE),
              Map.of(),
              callback);
          return true;
        });
    try {
      connector.open();
      server.start();
    } catch (Exception e) {
      throw new ActionRequiredException(
          String.format(
              "Cannot serve HTTP on %s:%s: %s. Stop what uses the port, or choose another with"
                  + " --set http.port=N; 0 takes any free port.",
              connector.getHost(), port, SnapfeedException.rootMessage(e)),
          e);
    }
    return new WebServer(
        server, "http://" + host(guard.address()) + ":" + connector.getLocalPort());
  }

  /** Where a browser on this machine reaches the server, without a final slash. */
  public String url() {
    return url;
  }

  @Override
  public void close() throws Exception {
    server.stop();
  }

  private static HttpConfiguration configuration() {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // A table's name may be a location. No path names a file, so none of these can mislead.
    http.setUriCompliance(
        UriCompliance.DEFAULT.with(
            "names",
            UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
            UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
            UriCompliance.Violation.AMBIGUOUS_EMPTY_SEGMENT,
            UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS,
            UriCompliance.Violation.ILLEGAL_PATH_CHARACTERS));
    return http;
  }

  private static String host(InetAddress address) {
    if (address.isAnyLocalAddress()) {
      return "127.0.0.1";
    }
    return address instanceof Inet6Address
        ? "[" + address.getHostAddress() + "]"
        : address.getHostAddress();
  }
}
