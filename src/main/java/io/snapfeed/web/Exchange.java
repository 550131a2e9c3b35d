package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** One request and its response, with blocking reads and writes. */
record Exchange(Request request, Response response, Parameters parameters, Access access) {
  static final String JSON = "application/json";
  static final String TEXT = "text/plain; charset=utf-8";
  static final int MAX_BODY_BYTES = 16 * 1024;

  boolean isHead() {
    return request.getMethod().equals("HEAD");
  }

  /**
   * Reads up to the limit whatever length is declared. A client that is refused before it has sent
   * its body may see a broken connection instead of the answer.
   */
  byte[] body() throws IOException {
    byte[] body = Content.Source.asInputStream(request).readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw new HttpFailure(
          413, "The body is larger than " + MAX_BODY_BYTES + " bytes. Send one table's name.");
    }
    return body;
  }

  void setHeader(String name, String value) {
    response.getHeaders().put(name, value);
  }

  void json(Object value) throws IOException {
    send(200, JSON, Json.write(value));
  }

  void text(int status, String text) throws IOException {
    send(status, TEXT, text.getBytes(UTF_8));
  }

  void send(int status, String contentType, byte[] body) throws IOException {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
    Content.Sink.write(response, true, ByteBuffer.wrap(body));
  }

  /**
   * Starts a body of unknown length, which ends when the endpoint returns. If the endpoint throws,
   * the connection is cut instead, so that the client cannot take a part for the whole.
   */
  OutputStream stream(String contentType) {
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
    return Content.Sink.asOutputStream(response);
  }
}
