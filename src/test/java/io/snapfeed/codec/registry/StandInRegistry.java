package io.snapfeed.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.snapfeed.codec.Json;
import io.snapfeed.testing.SelfSigned;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/**
 * The three calls of Confluent's Schema Registry API that the feed makes, as its reference
 * describes them, on loopback.
 */
public final class StandInRegistry implements AutoCloseable {
  private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Pattern SUBJECT = Pattern.compile("POST /subjects/([^/]+)(/versions)?");
  private static final Pattern ID = Pattern.compile("GET /schemas/ids/(\\d+)");
  private static final int FIRST_ID = 100_001;

  private final HttpServer server;
  private final List<Schema> schemas = new ArrayList<>();
  private final Map<String, List<Schema>> subjects = new HashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile boolean readOnly;
  private volatile Headers lastHeaders;
  private volatile HttpHandler handler = this::answer;

  public static StandInRegistry withSelfSignedCertificate(Path folder) throws Exception {
    return new StandInRegistry(SelfSigned.serverContext(folder));
  }

  public StandInRegistry() {
    this(null);
  }

  private StandInRegistry(SSLContext tls) {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try {
      server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (server instanceof HttpsServer secure) {
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.createContext(
        "/",
        exchange -> {
          requests.add(line(exchange));
          lastHeaders = exchange.getRequestHeaders();
          handler.handle(exchange);
        });
    server.start();
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  /** The method and the raw path of each request so far. */
  public List<String> requests() {
    return List.copyOf(requests);
  }

  public String lastHeader(String name) {
    return lastHeaders.getFirst(name);
  }

  public synchronized int register(String subject, String text) {
    Schema schema = new Schema.Parser().parse(text);
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    subjects.computeIfAbsent(subject, name -> new ArrayList<>()).add(schema);
    return FIRST_ID + schemas.indexOf(schema);
  }

  /** From now on, only {@link #register} adds a schema. */
  public void becomeReadOnly() {
    readOnly = true;
  }

  public void failWith(int status, String body) {
    misbehave(exchange -> send(exchange, status, body.getBytes(UTF_8)));
  }

  public void misbehave(HttpHandler misbehaviour) {
    handler = misbehaviour;
  }

  public void recover() {
    handler = this::answer;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void answer(HttpExchange exchange) throws IOException {
    Matcher id = ID.matcher(line(exchange));
    Matcher subject = SUBJECT.matcher(line(exchange));
    if (id.matches()) {
      int index = Integer.parseInt(id.group(1)) - FIRST_ID;
      if (index >= 0 && index < schemas.size()) {
        send(exchange, 200, Json.write(Map.of("schema", schemas.get(index).toString())));
      } else {
        error(exchange, 40403, "Schema not found");
      }
    } else if (!subject.matches()) {
      send(exchange, 404, Json.write(Map.of("error_code", 404, "message", "HTTP 404 Not Found")));
    } else if (!CONTENT_TYPE.equals(lastHeader("Content-Type"))) {
      error(exchange, 41500, "Unsupported media type");
    } else {
      answerSubject(exchange, subject.group(1), subject.group(2) != null);
    }
  }

  private void answerSubject(HttpExchange exchange, String subject, boolean registers)
      throws IOException {
    String text =
        Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes()).get("schema").textValue();
    Schema offered = new Schema.Parser().parse(text);
    List<Schema> versions = subjects.getOrDefault(subject, List.of());
    // Unlike Schema.equals, a registry tells schemas apart by their docs too.
    boolean held = versions.stream().map(Schema::toString).anyMatch(offered.toString()::equals);
    if (versions.isEmpty() && !registers) {
      error(exchange, 40401, "Subject '" + subject + "' not found.");
    } else if (!held && !registers) {
      error(exchange, 40403, "Schema not found");
    } else if (!held && readOnly) {
      error(exchange, 42205, "Subject " + subject + " is in read-only mode");
    } else if (!held && !versions.stream().allMatch(version -> canRead(offered, version))) {
      error(exchange, 40901, "Incompatible schema");
    } else {
      send(exchange, 200, Json.write(Map.of("id", register(subject, text))));
    }
  }

  private static boolean canRead(Schema reader, Schema writer) {
    return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer).getType()
        == SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE;
  }

  private static String line(HttpExchange exchange) {
    return exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath();
  }

  private static void error(HttpExchange exchange, int code, String message) throws IOException {
    send(exchange, code / 100, Json.write(Map.of("error_code", code, "message", message)));
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      exchange.getResponseHeaders().set("Content-Type", CONTENT_TYPE);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
