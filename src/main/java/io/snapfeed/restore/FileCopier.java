package io.snapfeed.restore;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.StorageWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.OptionalLong;

/** Copies files into the new table's folder, unless an earlier attempt has. */
record FileCopier(FoundFiles found, Destination destination) {
  private static final int BUFFER_BYTES = 256 << 10;

  /** A copy that was cut off is shorter than its file, so the size tells which are done. */
  String copy(int index) {
    ContentFile file = found.found(index);
    String copy = destination.copyOf(found.logged(index).path());
    OptionalLong earlier = destination.sizeOfCopy(copy);
    if (earlier.orElse(-1) == file.sizeBytes()) {
      return copy;
    } else if (earlier.orElse(-1) > file.sizeBytes()) {
      destination.writer().delete(copy);
    }
    long copied = StorageWriter.writing(copy, () -> transfer(index, file, copy));
    if (copied != file.sizeBytes()) {
      destination.writer().delete(copy);
      throw new RetryLaterException(
          "%s changed while it was being copied: it has %d bytes, not the %d in the log. Run the command again."
              .formatted(file.path(), copied, file.sizeBytes()));
    }
    return copy;
  }

  private long transfer(int index, ContentFile file, String copy) throws IOException {
    int buffer = (int) Math.min(BUFFER_BYTES, file.sizeBytes() + 1);
    try (InputStream in = found.storageOf(index).open(file.path());
        OutputStream out = new BufferedOutputStream(destination.writer().open(copy), buffer)) {
      return in.transferTo(out);
    }
  }
}
