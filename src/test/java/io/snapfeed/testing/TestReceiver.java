package io.snapfeed.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.Trigger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A real HTTP server on loopback that keeps every request, and answers as the test says. */
public final class TestReceiver implements AutoCloseable {
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private volatile boolean keeps = true;
  private volatile Answering answering = (call, exchange) -> 204;

  /** A request, and the status that it got. That is 0 until it has one. */
  public static final class Call {
    public final long atNanos = System.nanoTime();
    public final String target;
    public final HttpHeaders headers;
    public final String body;
    public volatile int status;

    Call(HttpExchange exchange) throws IOException {
      target = exchange.getRequestURI().toString();
      headers = HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true);
      body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    }

    public String header(String name) {
      return headers.firstValue(name).orElse(null);
    }

    public String id() {
      return header("webhook-id");
    }

    public JsonNode json() {
      return Json.read(body.getBytes(UTF_8), JsonNode.class, "The call");
    }

    public Trigger trigger() {
      return TriggerJson.readTrigger(body.getBytes(UTF_8), "The call");
    }

    public TableAlert alert() {
      return TriggerJson.readAlert(body.getBytes(UTF_8), "The call");
    }

    @Override
    public String toString() {
      return status + " " + body;
    }
  }

  /** Returns the status. It is sent without a body, unless the method has answered itself. */
  public interface Answering {
    int answer(Call call, HttpExchange exchange) throws Exception;
  }

  public TestReceiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public static int reply(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    return status;
  }

  public String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  public TestReceiver answers(Answering next) {
    answering = next;
    return this;
  }

  /** Keeps no more requests, for runs that make very many. */
  public TestReceiver forgets() {
    keeps = false;
    return this;
  }

  /** Every request, in the order of arrival. */
  public List<Call> calls() {
    return List.copyOf(calls);
  }

  public List<Call> accepted() {
    return calls().stream().filter(call -> call.status / 100 == 2).toList();
  }

  public List<Call> awaitAccepted(int count) {
    return await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(this::accepted, all -> all.size() >= count);
  }

  public List<Call> awaitCalls(int count) {
    return await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(this::calls, all -> all.size() >= count);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Call call = new Call(exchange);
      if (keeps) {
        calls.add(call);
      }
      call.status = answering.answer(call, exchange);
      if (exchange.getResponseCode() < 0) {
        exchange.sendResponseHeaders(call.status, -1);
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
