package io.snapfeed.iceberg.storage;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.StorageCredential;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/**
 * Reads files with one set of properties and credentials. It chooses the {@code FileIO} by scheme,
 * since Iceberg's own chooser falls back to Hadoop's for anything. Safe for use by many threads.
 */
public final class Storage implements AutoCloseable {
  private static final String RESOLVING_IO = "org.apache.iceberg.io.ResolvingFileIO";
  private static final String HADOOP_IO = "org.apache.iceberg.hadoop.HadoopFileIO";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "init-creation-stacktrace", "false",
          "http-client.apache.connection-timeout-ms", "10000",
          "http-client.apache.socket-timeout-ms", "30000",
          "http-client.apache.max-connections", "256",
          // The feed backs off per table; long retries here would only tie up a worker.
          "s3.retry.num-retries", "2",
          "s3.retry.min-wait-ms", "100",
          "s3.retry.max-wait-ms", "2000");

  private final Supplier<StorageAccess> access;
  private final RequestMeter meter;
  private final FileIOPool pool;

  public Storage(
      Map<String, String> properties, List<StorageCredential> credentials, RequestMeter meter) {
    this(() -> new StorageAccess(properties, credentials), meter, new FileIOPool());
  }

  private Storage(Supplier<StorageAccess> access, RequestMeter meter, FileIOPool pool) {
    this.access = access;
    this.meter = meter;
    this.pool = pool;
  }

  /**
   * Reads with another access, which is asked for at each request. It holds no client of its own
   * and needs no closing.
   */
  public Storage with(Supplier<StorageAccess> other) {
    return new Storage(other, meter, pool);
  }

  /**
   * Opens a file with one request. Opening and reading fail only with a {@link SnapfeedException}
   * that names the file, so any {@link IOException} that a parser throws is about the content.
   */
  public InputStream open(String location) {
    meter.count("storage", "read");
    try {
      return Locations.isLocal(location)
          ? new StorageStream(Files.newInputStream(Locations.localPath(location)), location, null)
          : openRemote(location);
    } catch (IOException | RuntimeException e) {
      throw StorageErrors.explain("read", location, e);
    }
  }

  /** Fills the buffer from a position of a file, by one request. It fails as {@link #open} does. */
  void read(RangedFile file, long position, ByteBuffer buffer) {
    meter.count("storage", "read");
    try {
      if (Locations.isLocal(file.location())) {
        RangeReads.local(Locations.localPath(file.location()), position, buffer);
      } else {
        try (FileIOPool.Lease lease = lease(file.location())) {
          RangeReads.remote(
              lease.io().newInputFile(file.location(), file.length()), position, buffer);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw e instanceof EOFException || StorageErrors.meansEmptyObject(e)
          ? new CorruptFileException(
              file.location(),
              "it ends before the " + file.length() + " bytes that its manifest gives it",
              e)
          : StorageErrors.explain("read", file.location(), e);
    }
  }

  /** Whether a file is there, by one request. It fails as {@link #open} does if that is unknown. */
  boolean exists(String location) {
    try (InputStream in = open(location)) {
      var unused = in.read();
      return true;
    } catch (FileGoneException e) {
      return false;
    } catch (IOException e) {
      throw StorageErrors.explain("read", location, e);
    }
  }

  /** The size of a file, by one request. Empty if there is definitely no such file. */
  public OptionalLong size(String location) {
    meter.count("storage", "head");
    try {
      if (Locations.isLocal(location)) {
        BasicFileAttributes file =
            Files.readAttributes(Locations.localPath(location), BasicFileAttributes.class);
        return file.isRegularFile() ? OptionalLong.of(file.size()) : OptionalLong.empty();
      }
      try (FileIOPool.Lease lease = lease(location)) {
        return OptionalLong.of(lease.io().newInputFile(location).getLength());
      }
    } catch (NoSuchFileException | NoSuchKeyException | NotFoundException e) {
      return OptionalLong.empty();
    } catch (IOException | RuntimeException e) {
      throw StorageErrors.explain("find", location, e);
    }
  }

  /** Whether a listing of this folder leaves out what is in its subfolders, and so is cheap. */
  public boolean listsOneLevel(String folder) {
    try (FileIOPool.Lease lease = lease(folder)) {
      return Locations.isLocal(folder) || lease.io() instanceof S3FileIO;
    }
  }

  /** Lists what is directly inside a folder, in any order. Empty if there is no such folder. */
  public List<FolderEntry> list(String folder) {
    return list(folder, "", Integer.MAX_VALUE);
  }

  /** The first entries, by name, after {@code after}. On S3 up to 1,000 take one request. */
  public List<FolderEntry> list(String folder, String after, int limit) {
    try {
      if (Locations.isLocal(folder)) {
        meter.count("storage", "list");
        return Listings.local(Locations.localPath(folder), after, limit);
      }
      try (FileIOPool.Lease lease = lease(folder)) {
        return lease.io() instanceof S3FileIO s3
            ? Listings.s3(s3.client(folder), folder, after, limit, meter)
            : Listings.byPrefix(lease.io(), folder, after, limit, meter);
      }
    } catch (IOException | RuntimeException e) {
      throw StorageErrors.explain("list", folder, e);
    }
  }

  /** The {@code FileIO} for a location. It stays open until this storage is closed. */
  public FileIO io(String location) {
    return lease(location).io();
  }

  @Override
  public void close() {
    pool.close();
  }

  private InputStream openRemote(String location) {
    FileIOPool.Lease lease = lease(location);
    try {
      return new StorageStream(lease.io().newInputFile(location).newStream(), location, lease);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  private FileIOPool.Lease lease(String location) {
    Map<String, String> properties = access.get().propertiesFor(location);
    DEFAULTS.forEach(properties::putIfAbsent);
    String implementation = implementationFor(location, properties);
    try {
      return pool.lease(implementation, properties);
    } catch (IllegalArgumentException | LinkageError e) {
      throw new ActionRequiredException(
          String.format(
              "Cannot open %s with %s: %s. Put its jars in the plugins folder, or name another"
                  + " FileIO with io-impl.",
              location, implementation, SnapfeedException.rootMessage(e)),
          e);
    }
  }

  private static String implementationFor(String location, Map<String, String> properties) {
    String named = properties.getOrDefault(CatalogProperties.FILE_IO_IMPL, RESOLVING_IO);
    if (Locations.isLocal(location)) {
      return LocalFileIO.class.getName();
    } else if (!named.equals(RESOLVING_IO) && !named.equals(HADOOP_IO)) {
      return named;
    }
    return switch (Locations.scheme(location)) {
      case "s3", "s3a", "s3n" -> S3FileIO.class.getName();
      case "gs" -> "org.apache.iceberg.gcp.gcs.GCSFileIO";
      case "abfs", "abfss", "wasb", "wasbs" -> "org.apache.iceberg.azure.adlsv2.ADLSFileIO";
      // Hadoop's client would let a table's metadata name any web address or local archive.
      case "http", "https", "ftp", "har" ->
          throw new ActionRequiredException(
              "Cannot open %s: snapfeed does not read tables by that URL scheme. Use a path or an object store's address, or name a FileIO of your own with io-impl."
                  .formatted(location));
      default -> HADOOP_IO;
    };
  }
}
