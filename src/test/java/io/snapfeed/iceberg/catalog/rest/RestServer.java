package io.snapfeed.iceberg.catalog.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/**
 * Iceberg's own REST server, behind a front in which a test plays a proxy or another vendor's
 * habit.
 */
public final class RestServer implements AutoCloseable {
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final List<String> log = new CopyOnWriteArrayList<>();
  private volatile Front front = request -> null;

  interface Front {
    /** Null passes the request on to Iceberg's server. */
    Reply answer(HttpServletRequest request) throws Exception;
  }

  record Reply(int status, String body, Map<String, String> headers) {
    static Reply json(Object body) throws IOException {
      return new Reply(200, new ObjectMapper().writeValueAsString(body), Map.of());
    }

    static Reply error(int status, String type) {
      return error(status, type, "No");
    }

    static Reply error(int status, String type, String message) {
      return new Reply(
          status,
          "{\"error\":{\"message\":\"%s\",\"type\":\"%s\",\"code\":%d}}"
              .formatted(message, type, status),
          Map.of());
    }
  }

  public RestServer(Catalog catalog) throws Exception {
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new Servlet(catalog)), "/*");
    server.setHandler(context);
    server.start();
  }

  public String uri() {
    return "http://127.0.0.1:" + server.getURI().getPort();
  }

  void front(Front next) {
    front = next;
  }

  /** The status and path of each request so far. An entry is made before its answer is complete. */
  public List<String> log() {
    return log;
  }

  @Override
  public void close() throws Exception {
    server.stop();
  }

  private final class Servlet extends RESTCatalogServlet {
    Servlet(Catalog catalog) {
      super(new RESTCatalogAdapter(catalog));
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      try {
        Reply reply = front.answer(request);
        if (reply == null) {
          response.setCharacterEncoding("UTF-8");
          super.service(request, response);
          log.add(response.getStatus() + " " + request.getRequestURI());
          return;
        }
        log.add(reply.status() + " " + request.getRequestURI());
        response.setStatus(reply.status());
        reply.headers().forEach(response::setHeader);
        response.getOutputStream().write(reply.body().getBytes(UTF_8));
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }
}
