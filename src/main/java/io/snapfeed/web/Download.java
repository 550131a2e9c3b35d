package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A request for a whole listing as a file to save.
 *
 * @param name the file's name without its ending, if the request gives one
 */
record Download(Format format, Optional<String> name) {
  private static final int BUFFER_BYTES = 64 << 10;

  /** Its name in lower case is the file's ending. */
  enum Format {
    CSV("text/csv; charset=utf-8"),
    JSONL("application/jsonl");

    private final String contentType;

    Format(String contentType) {
      this.contentType = contentType;
    }
  }

  /** A listing that hands over its rows one by one. */
  interface Rows<T> {
    void forEach(Consumer<T> writer);
  }

  static boolean isAskedFor(Exchange exchange) {
    return exchange.parameters().text("download").isPresent();
  }

  static Optional<Download> of(Parameters parameters) {
    Optional<Format> format = parameters.choice("download", Format.class);
    if (format.isPresent()
        && (parameters.text("cursor").isPresent() || parameters.text("limit").isPresent())) {
      throw HttpFailure.badRequest("A download holds the whole list. Leave out cursor and limit.");
    }
    return format.map(chosen -> new Download(chosen, parameters.text("name")));
  }

  /** Writes the rows to the spool, so that they need not stay in memory for a slow reader. */
  <T> Reply prepare(DownloadSpool spool, String usualName, Sheet<T> sheet, Rows<T> rows) {
    String safe = name.orElse(usualName).replaceAll("[^A-Za-z0-9._-]+", "_");
    String fileName =
        safe.substring(Math.max(0, safe.length() - 150))
            + "."
            + format.name().toLowerCase(Locale.ROOT);
    DownloadSpool.Stored body = spool.store(out -> write(sheet, rows, out));
    return new Reply() {
      @Override
      public void send(Exchange exchange) throws IOException {
        exchange.setHeader("Content-Disposition", "attachment; filename=\"" + fileName + "\"");
        // Not closed on failure, since closing would end the body as if it were whole.
        OutputStream out =
            new BufferedOutputStream(exchange.stream(format.contentType), BUFFER_BYTES);
        body.transferTo(out);
        out.close();
      }

      @Override
      public void close() throws IOException {
        body.close();
      }
    };
  }

  private <T> void write(Sheet<T> sheet, Rows<T> rows, OutputStream stream) throws IOException {
    Writer out = new OutputStreamWriter(new BufferedOutputStream(stream, BUFFER_BYTES), UTF_8);
    out.write(format == Format.CSV ? sheet.header() + "\r\n" : "");
    try {
      rows.forEach(row -> write(sheet, row, out));
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    out.flush();
  }

  private <T> void write(Sheet<T> sheet, T row, Writer out) {
    try {
      out.write(
          format == Format.CSV
              ? sheet.line(row) + "\r\n"
              : Json.MAPPER.writeValueAsString(row) + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
