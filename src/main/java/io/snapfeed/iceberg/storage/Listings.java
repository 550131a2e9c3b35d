package io.snapfeed.iceberg.storage;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Lists one level of a folder on each kind of storage. */
final class Listings {
  private static final int S3_PAGE = 1000;

  private Listings() {}

  static List<FolderEntry> local(Path folder, String after, int limit) throws IOException {
    List<FolderEntry> entries = new ArrayList<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder)) {
      for (Path path : paths) {
        String name = String.valueOf(path.getFileName());
        // Manifests are nearly all of a metadata folder, and nobody needs their attributes.
        if (name.endsWith(".avro") || name.endsWith(".crc")) {
          entries.add(new FolderEntry(name, false));
        } else {
          describe(path, name).ifPresent(entries::add);
        }
      }
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
    return window(entries, after, limit);
  }

  static List<FolderEntry> s3(
      S3Client client, String folder, String after, int limit, RequestMeter meter) {
    String[] bucketAndKey = folder.substring(folder.indexOf("://") + 3).split("/", 2);
    String prefix = bucketAndKey.length < 2 ? "" : bucketAndKey[1] + "/";
    // A directory bucket lists in no order and cannot start after a key, so it is listed whole.
    boolean ordered = !bucketAndKey[0].endsWith("--x-s3");
    ListObjectsV2Request request =
        ListObjectsV2Request.builder()
            .bucket(bucketAndKey[0])
            .prefix(prefix)
            .delimiter("/")
            .startAfter(ordered && !after.isEmpty() ? prefix + after : null)
            .maxKeys(ordered ? Math.min(limit, S3_PAGE) : S3_PAGE)
            .build();
    List<FolderEntry> entries = new ArrayList<>();
    for (ListObjectsV2Response page : client.listObjectsV2Paginator(request)) {
      meter.count("storage", "list");
      for (S3Object object : page.contents()) {
        String name = object.key().substring(prefix.length());
        long writtenAtMs = requireNonNullElse(object.lastModified(), Instant.EPOCH).toEpochMilli();
        entries.add(new FolderEntry(name, false, object.eTag() + object.size(), writtenAtMs));
      }
      for (CommonPrefix child : page.commonPrefixes()) {
        String name = child.prefix().substring(prefix.length(), child.prefix().length() - 1);
        entries.add(new FolderEntry(name, true));
      }
      if (ordered && entries.size() >= limit) {
        break;
      }
    }
    return window(entries, after, limit);
  }

  /** A plug-in can list only everything under a prefix, so this costs more than on S3. */
  static List<FolderEntry> byPrefix(
      FileIO io, String folder, String after, int limit, RequestMeter meter) {
    if (!(io instanceof SupportsPrefixOperations prefixes)) {
      throw new ActionRequiredException(
          "Cannot list %s: %s cannot list folders. Watch the tables through a catalog."
              .formatted(folder, io.getClass().getName()));
    }
    meter.count("storage", "list");
    Set<FolderEntry> entries = new HashSet<>();
    for (FileInfo file : prefixes.listPrefix(folder + "/")) {
      String[] steps =
          file.location()
              .substring(Math.min(file.location().length(), folder.length() + 1))
              .split("/", 2);
      long writtenAtMs = file.createdAtMillis();
      entries.add(
          steps.length > 1
              ? new FolderEntry(steps[0], true)
              : new FolderEntry(steps[0], false, writtenAtMs + "/" + file.size(), writtenAtMs));
    }
    return window(entries, after, limit);
  }

  private static Optional<FolderEntry> describe(Path path, String name) throws IOException {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      String stamp = attributes.lastModifiedTime() + "/" + attributes.size();
      return Optional.of(
          new FolderEntry(
              name, attributes.isDirectory(), stamp, attributes.lastModifiedTime().toMillis()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static List<FolderEntry> window(
      Collection<FolderEntry> entries, String after, int limit) {
    return entries.stream()
        .filter(entry -> entry.name().compareTo(after) > 0)
        .sorted(Comparator.comparing(FolderEntry::name))
        .limit(limit)
        .toList();
  }
}
