package io.snapfeed.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import io.snapfeed.archive.ArchiveFiles;
import io.snapfeed.cli.rows.PrintedRows;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.Encoding;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.manifest.ManifestScan;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.rows.format.RowRecords;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.settings.OfflineSettings;
import io.snapfeed.triggers.webhook.WebhookBodies;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The parsers that the project wrote. None opens a location that its input names. */
enum Target {
  METADATA {
    @Override
    void parse(byte[] input, Path file) {
      TableVersion version = READER.read(new ByteArrayInputStream(input), file.toString());
      // Summaries are unpacked and redacted only when they are published.
      version.snapshots().values().forEach(Json::write);
      Json.write(version.description());
    }
  },
  MANIFEST_LIST {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      new ManifestLists(MemoryBudget.pool())
          .read(store(input, file), new SnapshotPointer(1, null, file.toString(), List.of()));
    }
  },
  MANIFEST {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      MemoryPool pool = MemoryBudget.pool();
      ReadResources resources = new ReadResources(task -> {}, task -> {}, 1, pool, true);
      try (var memory = pool.open()) {
        new ManifestScan(store(input, file), TYPES, resources, memory)
            .read(
                List.of(new Manifest(file.toString(), input.length, null, 1, null, 0L, 0, false)),
                entry -> {});
      }
    }
  },
  JSON_RECORD {
    @Override
    void parse(byte[] input, Path file) {
      decode(input, file);
    }
  },
  /** In both framings. */
  AVRO_RECORD {
    @Override
    void parse(byte[] input, Path file) {
      decode(input, file);
    }
  },
  SEGMENT {
    @Override
    void parse(byte[] input, Path file) {
      // Next to no change of a frame gets past its checksum, so unpacked segments are tried too.
      boolean unpacked = input.length > 0 && input[0] == '{';
      ArchiveFiles.readSegment(unpacked ? Zstd.compress(input, 1) : input, file.toString());
    }
  },
  CHECKPOINT {
    @Override
    void parse(byte[] input, Path file) {
      ArchiveFiles.readCheckpoint(input, file.toString());
    }
  },
  PARQUET_FILE {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      DataFileInputs.read(store(input, file), TYPES, file, "parquet");
    }
  },
  ORC_FILE {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      DataFileInputs.read(store(input, file), TYPES, file, "orc");
    }
  },
  AVRO_FILE {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      DataFileInputs.read(store(input, file), TYPES, file, "avro");
    }
  },
  /** With and without the schema of Kafka Connect. */
  JSON_ROW {
    @Override
    void parse(byte[] input, Path file) {
      naming(file, () -> PrintedRows.line(input));
    }
  },
  AVRO_ROW {
    @Override
    void parse(byte[] input, Path file) {
      naming(file, () -> RowRecords.avroAsJson(input));
    }
  },
  TRIGGER {
    @Override
    void parse(byte[] input, Path file) {
      WebhookBodies.describeTrigger(input, file.toString());
    }
  },
  ALERT {
    @Override
    void parse(byte[] input, Path file) {
      WebhookBodies.describeAlert(input, file.toString());
    }
  },
  WEBHOOK_TEMPLATE {
    @Override
    void parse(byte[] input, Path file) {
      naming(file, () -> WebhookBodies.fillTemplate(input));
    }
  },
  PROPERTIES_SETTINGS {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      loadSettings(input, file, ".properties");
    }
  },
  YAML_SETTINGS {
    @Override
    void parse(byte[] input, Path file) throws IOException {
      loadSettings(input, file, ".yaml");
    }
  };

  private static final MetadataReader READER =
      new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool());
  private static final Storage STORAGE = new Storage(Map.of(), List.of(), RequestMeter.NONE);

  /** It has no spec 0, so that the one in a manifest's header is parsed too. */
  private static final TableTypes TYPES =
      new TableTypes(
          READER.read(
              new ByteArrayInputStream(
                  """
                  {"format-version": 1, "location": "/t", "last-updated-ms": 1, "default-spec-id": 99, "schema": %s}
                  """
                      .formatted(org.apache.iceberg.SchemaParser.toJson(Seeds.TYPED))
                      .getBytes(UTF_8)),
              "types"));

  abstract void parse(byte[] input, Path file) throws IOException;

  /**
   * Returns false if the input is refused by an error that names the file. Any other failure is a
   * finding.
   */
  boolean accepts(byte[] input, Path file) {
    try {
      parse(input, file);
      return true;
    } catch (SnapfeedException e) {
      if (!e.getMessage().contains(file.toString())) {
        throw new AssertionError("The error does not name the file", e);
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static TableFiles store(byte[] input, Path file) throws IOException {
    return TableFiles.asWritten(STORAGE, Files.write(file, input).toString());
  }

  private static void loadSettings(byte[] input, Path file, String ending) throws IOException {
    Path named = Files.write(Path.of(file + ending), input);
    naming(file, () -> OfflineSettings.load(named));
  }

  /** For parsers whose input is no file, or whose errors name a part of it instead. */
  private static void naming(Path file, Runnable parser) {
    try {
      parser.run();
    } catch (SnapfeedException e) {
      throw new CorruptLogException(file + ": " + e.getMessage(), e);
    }
  }

  /** Whatever is accepted must also survive being written and read again. */
  private static void decode(byte[] input, Path file) {
    RecordDecoder decoder = new AnyFormatDecoder();
    FeedRecord record;
    try {
      record = decoder.decode(input);
    } catch (SnapfeedException e) {
      // A decoder's callers add the record's place.
      throw new CorruptLogException(file + ": " + e.getMessage(), e);
    }
    try {
      decoder.decode(Encoding.JSON.encode(record));
    } catch (SnapfeedException e) {
      throw new AssertionError("An accepted record cannot be read again", e);
    }
  }
}
