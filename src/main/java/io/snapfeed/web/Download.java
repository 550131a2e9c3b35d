package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.event.ContentFile;
import io.snapfeed.replay.FileRow;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A whole listing as a file to save. */
enum Download {
  CSV("text/csv; charset=utf-8"),
  JSONL("application/jsonl");

  private static final String HEADER =
      "action,path,content,format,spec_id,partition,record_count,size_bytes,data_sequence_number,file_sequence_number,first_row_id,referenced_data_file,content_offset,content_size_bytes\r\n";

  private final String contentType;

  Download(String contentType) {
    this.contentType = contentType;
  }

  void send(Exchange exchange, String name, List<FileRow> rows) throws IOException {
    String safe = name.replaceAll("[^A-Za-z0-9._-]+", "_");
    String fileName =
        safe.substring(Math.max(0, safe.length() - 150)) + "." + name().toLowerCase(Locale.ROOT);
    exchange.setHeader("Content-Disposition", "attachment; filename=\"" + fileName + "\"");
    // Not closed on failure, since closing would end the body as if it were whole.
    Writer out =
        new OutputStreamWriter(
            new BufferedOutputStream(exchange.stream(contentType), 64 << 10), UTF_8);
    out.write(this == CSV ? HEADER : "");
    for (FileRow row : rows) {
      out.write(this == CSV ? csv(row) : Json.MAPPER.writeValueAsString(row) + "\n");
    }
    out.close();
  }

  private static String csv(FileRow row) throws IOException {
    ContentFile file = row.file();
    return Csv.line(
            Stream.<@Nullable Object>of(
                    row.action(),
                    file.path(),
                    file.content(),
                    file.format(),
                    file.specId(),
                    Json.MAPPER.writeValueAsString(file.partition()),
                    file.recordCount(),
                    file.sizeBytes(),
                    file.dataSequenceNumber(),
                    file.fileSequenceNumber(),
                    file.firstRowId(),
                    file.referencedDataFile(),
                    file.contentOffset(),
                    file.contentSizeBytes())
                .map(value -> Objects.toString(value, "")))
        + "\r\n";
  }
}
