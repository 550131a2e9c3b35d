package io.snapfeed.iceberg.write;

import static io.snapfeed.iceberg.storage.StorageWriter.writing;
import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** The manifests of files of one kind. Each is closed at Iceberg's usual size. For one thread. */
final class ManifestSeries<F extends org.apache.iceberg.ContentFile<F>> {
  /** A manifest, and the lowest row id in it if its files have any. */
  record Written(ManifestFile manifest, @Nullable Long firstRowId) {}

  private final long snapshotId;
  private final Supplier<OutputFile> newFile;
  private final Function<OutputFile, ManifestWriter<F>> newWriter;
  private final Function<ContentFile, F> toEntry;
  private final List<Written> written = new ArrayList<>();
  private @Nullable ManifestWriter<F> open;
  private @Nullable Long firstRowId;
  private String location = "";

  ManifestSeries(
      long snapshotId,
      Supplier<OutputFile> newFile,
      Function<OutputFile, ManifestWriter<F>> newWriter,
      Function<ContentFile, F> toEntry) {
    this.snapshotId = snapshotId;
    this.newFile = newFile;
    this.newWriter = newWriter;
    this.toEntry = toEntry;
  }

  void add(ContentFile file) {
    F entry = toEntry.apply(file);
    if (open == null) {
      OutputFile next = newFile.get();
      location = next.location();
      open = writing(location, () -> newWriter.apply(next));
    }
    Long rowId = entry.firstRowId();
    if (rowId != null && (firstRowId == null || rowId < firstRowId)) {
      firstRowId = rowId;
    }
    ManifestWriter<F> writer = open;
    long length =
        writing(
            location,
            () -> {
              writer.existing(
                  entry, snapshotId, file.dataSequenceNumber(), file.fileSequenceNumber());
              return writer.length();
            });
    if (length >= TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT) {
      closeManifest();
    }
  }

  List<Written> finish() {
    if (open != null) {
      closeManifest();
    }
    return written;
  }

  private void closeManifest() {
    ManifestWriter<F> writer = requireNonNull(open);
    ManifestFile manifest =
        writing(
            location,
            () -> {
              writer.close();
              return writer.toManifestFile();
            });
    written.add(new Written(manifest, firstRowId));
    open = null;
    firstRowId = null;
  }
}
