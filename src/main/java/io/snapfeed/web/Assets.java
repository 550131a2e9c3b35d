package io.snapfeed.web;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** The console's files, from the class path. Only names of a fixed form are looked up. */
public final class Assets {
  private static final String OWN = "/io/snapfeed/web/";
  private static final Pattern NAME = Pattern.compile("[a-z-]+\\.(js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "svg",
          "image/svg+xml");

  private Assets() {}

  public static List<Route> routes() {
    return List.of(
        Route.get("/", exchange -> send(exchange, OWN + "index.html")).forReaders(),
        Route.get("/console/{name}", Assets::serve).forReaders());
  }

  private static void serve(Exchange exchange) throws IOException {
    String name = exchange.parameters().required("name");
    if (!NAME.matcher(name).matches()) {
      throw missing();
    }
    send(
        exchange,
        switch (name) {
          case "uplot.js" -> chartLibrary() + "uPlot.esm.js";
          case "uplot.css" -> chartLibrary() + "uPlot.min.css";
          default -> OWN + "console/" + name;
        });
  }

  private static void send(Exchange exchange, String resource) throws IOException {
    exchange.send(
        200,
        requireNonNull(TYPES.get(resource.substring(resource.lastIndexOf('.') + 1))),
        read(resource));
  }

  /** A webjar keeps its files in a folder named for its version. */
  private static String chartLibrary() throws IOException {
    Properties artifact = new Properties();
    artifact.load(
        new ByteArrayInputStream(read("/META-INF/maven/org.webjars.npm/uplot/pom.properties")));
    return "/META-INF/resources/webjars/uplot/" + artifact.getProperty("version") + "/dist/";
  }

  static byte[] read(String resource) throws IOException {
    try (InputStream in = Assets.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw missing();
      }
      return in.readAllBytes();
    }
  }

  private static HttpFailure missing() {
    return HttpFailure.notFound("The console has no such file.");
  }
}
