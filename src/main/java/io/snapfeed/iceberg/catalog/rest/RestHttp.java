package io.snapfeed.iceberg.catalog.rest;

import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.reactor.ssl.SSLBufferMode;
import org.apache.hc.core5.util.Timeout;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.auth.TLSConfigurer;
import org.jspecify.annotations.Nullable;

/**
 * Sends GET requests to one REST catalog, by Iceberg's {@code rest.client.*} properties. Iceberg's
 * own client cannot be kept from sleeping through any {@code Retry-After} on the caller's thread.
 */
public final class RestHttp implements AutoCloseable {
  public static final String CONNECT_TIMEOUT = "rest.client.connection-timeout-ms";
  public static final String SOCKET_TIMEOUT = "rest.client.socket-timeout-ms";

  private static final int MAX_ATTEMPTS = 3;
  private static final int MAX_CONNECTIONS = 100;

  private final CloseableHttpClient client;
  private final RequestGate gate;

  /** Reads a successful answer's body. */
  interface BodyReader<T> {
    T read(InputStream body) throws IOException;
  }

  /** The body is null for "not modified". */
  record Answer<T>(@Nullable T body, @Nullable String etag) {}

  RestHttp(CatalogConfig config, RequestGate gate) {
    this.gate = gate;
    Timeout socket = timeout(config, SOCKET_TIMEOUT);
    var connections =
        PoolingHttpClientConnectionManagerBuilder.create()
            .useSystemProperties()
            .setMaxConnTotal(MAX_CONNECTIONS)
            .setMaxConnPerRoute(MAX_CONNECTIONS)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(timeout(config, CONNECT_TIMEOUT))
                    .setSocketTimeout(socket)
                    .build());
    config
        .find("rest.client.tls.configurer-impl")
        .ifPresent(name -> connections.setTlsSocketStrategy(tls(name, config)));
    HttpClientBuilder builder =
        HttpClients.custom()
            .setConnectionManager(connections.build())
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setConnectionRequestTimeout(socket)
                    // The offer to upgrade plain HTTP to TLS makes some proxies refuse the request.
                    .setProtocolUpgradeEnabled(false)
                    .build())
            .setUserAgent(config.find("rest.client.user-agent").orElse("snapfeed"))
            .setRetryStrategy(new RetryClosedConnection());
    config.find("rest.client.proxy.hostname").ifPresent(host -> useProxy(builder, host, config));
    this.client = builder.build();
  }

  /**
   * Makes the request anew for each attempt, since a signature ages.
   *
   * @throws RestRefusal if the answer is an error
   */
  <T> Answer<T> get(String operation, Supplier<HTTPRequest> requests, BodyReader<T> reader)
      throws IOException {
    for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      gate.admit(operation);
      HTTPRequest request = requests.get();
      HttpGet get = new HttpGet(request.requestUri());
      request.headers().entries().forEach(header -> get.addHeader(header.name(), header.value()));
      Optional<Answer<T>> answer = client.execute(get, response -> read(response, reader));
      if (answer.isPresent()) {
        return answer.get();
      }
    }
    throw gate.throttled();
  }

  @Override
  public void close() {
    client.close(CloseMode.IMMEDIATE);
  }

  /** Empty if the catalog asks for a pause. */
  private <T> Optional<Answer<T>> read(ClassicHttpResponse response, BodyReader<T> reader)
      throws IOException {
    int status = response.getCode();
    Optional<Duration> retryAfter = header(response, "Retry-After").flatMap(RestHttp::delay);
    if (status == 429 || (status == 503 && retryAfter.isPresent())) {
      gate.pause(retryAfter);
      return Optional.empty();
    }
    gate.served();
    InputStream body =
        response.getEntity() == null
            ? InputStream.nullInputStream()
            : response.getEntity().getContent();
    if (status != 200 && status != 304) {
      throw RestRefusal.read(status, body);
    }
    return Optional.of(
        new Answer<>(
            status == 304 ? null : reader.read(body), header(response, "ETag").orElse(null)));
  }

  private static Optional<String> header(HttpResponse response, String name) {
    return Optional.ofNullable(response.getFirstHeader(name)).map(Header::getValue);
  }

  private static Optional<Duration> delay(String retryAfter) {
    return (retryAfter.matches("\\d{1,9}")
            ? Optional.of(Duration.ofSeconds(Long.parseLong(retryAfter)))
            : Optional.ofNullable(DateUtils.parseStandardDate(retryAfter))
                .map(time -> Duration.between(Instant.now(), time)))
        .filter(delay -> delay.compareTo(Duration.ZERO) > 0);
  }

  private static Timeout timeout(CatalogConfig config, String key) {
    return Timeout.of(config.millis(key).orElse(config.timeout()));
  }

  private static void useProxy(HttpClientBuilder builder, String host, CatalogConfig config) {
    HttpHost proxy =
        new HttpHost(host, config.positiveNumber("rest.client.proxy.port").orElse(80.0).intValue());
    builder.setProxy(proxy);
    Optional<String> user = config.find("rest.client.proxy.username");
    if (user.isPresent()) {
      char[] password = config.require("rest.client.proxy.password").toCharArray();
      builder.setDefaultCredentialsProvider(
          CredentialsProviderBuilder.create()
              .add(new AuthScope(proxy), user.get(), password)
              .build());
    }
  }

  private static DefaultClientTlsStrategy tls(String className, CatalogConfig config) {
    TLSConfigurer tls;
    try {
      tls = Class.forName(className).asSubclass(TLSConfigurer.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new UsageException(
          "Cannot load the TLSConfigurer %s of catalog %s. Put its jar in the plugins folder."
              .formatted(className, config.name()),
          e);
    }
    tls.initialize(config.properties());
    return new DefaultClientTlsStrategy(
        tls.sslContext(),
        tls.supportedProtocols(),
        tls.supportedCipherSuites(),
        SSLBufferMode.STATIC,
        tls.hostnameVerifier() == null
            ? HostnameVerificationPolicy.BUILTIN
            : HostnameVerificationPolicy.CLIENT,
        tls.hostnameVerifier());
  }

  /** Tries once more if the server had closed a pooled connection, but never after an answer. */
  private static final class RetryClosedConnection extends DefaultHttpRequestRetryStrategy {
    @Override
    public boolean retryRequest(HttpResponse response, int attempts, HttpContext context) {
      return false;
    }
  }
}
