package io.snapfeed.benchmark;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;

/** A small program that prints the files that a version's current snapshot added, as JSON. */
final class ScanPeer {
  private ScanPeer() {}

  public static void main(String[] args) throws IOException {
    Table table = Peer.load(args[0], new LocalFileIO());
    try (JsonGenerator json =
        new JsonFactory().createGenerator(new FileOutputStream(FileDescriptor.out))) {
      json.writeStartObject();
      json.writeArrayFieldStart("added");
      for (DataFile file : SnapshotChanges.builderFor(table).build().addedDataFiles()) {
        json.writeStartObject();
        json.writeStringField("path", file.location());
        json.writeStringField("format", file.format().name());
        json.writeStringField("partition", table.spec().partitionToPath(file.partition()));
        json.writeNumberField("record_count", file.recordCount());
        json.writeNumberField("size_bytes", file.fileSizeInBytes());
        json.writeNumberField("data_sequence_number", file.dataSequenceNumber());
        json.writeEndObject();
      }
    }
  }
}
