package io.snapfeed.views;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Utils;
import org.rocksdb.NativeLibraryLoader;

/** The stores' files. Those of an earlier generation of the topics are stale, and are deleted. */
record StateFolder(Path root) {
  private static final String STORES = "stores-";

  /** Returns the folder for this generation's stores. */
  Path open(String generation) {
    Path stores = root.resolve(STORES + generation);
    deleteStores(folder -> !folder.equals(stores));
    try {
      // Left to itself, RocksDB leaves a copy of its library in the temporary folder at every kill.
      NativeLibraryLoader.getInstance()
          .loadLibrary(Files.createDirectories(root).toAbsolutePath().toString());
    } catch (IOException | LinkageError e) {
      throw new ActionRequiredException(
          String.format(
              "Cannot load RocksDB from %s: %s. Use a data directory that is not mounted noexec, or"
                  + " set views.enabled=false.",
              root, SnapfeedException.rootMessage(e)),
          e);
    }
    return stores;
  }

  void clear() {
    deleteStores(folder -> true);
  }

  private void deleteStores(Predicate<Path> unwanted) {
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(Files.createDirectories(root), STORES + "*")) {
      for (Path folder : folders) {
        if (unwanted.test(folder)) {
          Utils.delete(folder.toFile());
        }
      }
    } catch (IOException e) {
      throw new ActionRequiredException(
          "Cannot write to " + root + " (" + e + "). Pass a writable folder with --data-dir.", e);
    }
  }
}
