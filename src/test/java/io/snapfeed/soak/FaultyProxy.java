package io.snapfeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.concurrent.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stands between the feed and an HTTP server on loopback, and spoils a share of the requests. It
 * works on bytes, so signatures stay valid.
 */
final class FaultyProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final int serverPort;
  private final AtomicInteger spoiled = new AtomicInteger();
  private volatile Fault fault = Fault.NONE;
  private volatile double share;

  enum Fault {
    NONE(null),
    TOO_MANY_REQUESTS(answer("429 Too Many Requests\r\nRetry-After: 1", "")),
    SERVER_ERROR(answer("500 Internal Server Error", "")),
    UNAVAILABLE(answer("503 Service Unavailable", "")),
    EXPIRED_OAUTH_TOKEN(
        answer(
            "401 Unauthorized",
            "{\"error\":{\"message\":\"Token"
                + " expired\",\"type\":\"NotAuthorizedException\",\"code\":401}}")),
    EXPIRED_S3_TOKEN(
        answer(
            "400 Bad Request",
            "<Error><Code>ExpiredToken</Code><Message>Token expired</Message></Error>")),
    CUT_OFF(null),
    SILENCE("");

    /** Sent in place of the server's answer; null if the server is asked. */
    private final String answer;

    Fault(String answer) {
      this.answer = answer;
    }

    private static String answer(String status, String body) {
      return "HTTP/1.1 "
          + status
          + "\r\nConnection: close\r\nContent-Length: "
          + body.length()
          + "\r\n\r\n"
          + body;
    }
  }

  FaultyProxy(String serverUri) throws IOException {
    serverPort = URI.create(serverUri).getPort();
    Threads.start("proxy", this::accept);
  }

  String uri() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  void spoil(Fault next, double shareOfRequests) {
    share = shareOfRequests;
    fault = next;
  }

  /** Passes every request on again, and returns how many were spoiled. */
  int heal() {
    fault = Fault.NONE;
    return spoiled.getAndSet(0);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Threads.start("proxy-requests", () -> forwardRequests(client));
      }
    } catch (IOException e) {
      assertThat(listener.isClosed()).as("%s", e).isTrue();
    }
  }

  /** The feed's requests are small and never pipelined, so each read is taken for one. */
  private void forwardRequests(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      AtomicBoolean cut = new AtomicBoolean();
      Threads.start("proxy-answers", () -> forwardAnswers(server, client, cut));
      byte[] buffer = new byte[64 << 10];
      for (int length; (length = client.getInputStream().read(buffer)) >= 0; ) {
        Fault chosen = ThreadLocalRandom.current().nextDouble() < share ? fault : Fault.NONE;
        spoiled.addAndGet(chosen == Fault.NONE ? 0 : 1);
        cut.set(chosen == Fault.CUT_OFF);
        if (chosen.answer == null) {
          server.getOutputStream().write(buffer, 0, length);
        } else {
          client.getOutputStream().write(chosen.answer.getBytes(UTF_8));
        }
      }
    } catch (IOException e) {
      // Either side has hung up, and now the other learns it.
    }
  }

  private static void forwardAnswers(Socket server, Socket client, AtomicBoolean cut) {
    try (server;
        client) {
      byte[] buffer = new byte[64 << 10];
      for (int length; (length = server.getInputStream().read(buffer)) >= 0; ) {
        if (cut.get()) {
          client.getOutputStream().write(buffer, 0, ThreadLocalRandom.current().nextInt(length));
          return;
        }
        client.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException e) {
      // As above.
    }
  }
}
