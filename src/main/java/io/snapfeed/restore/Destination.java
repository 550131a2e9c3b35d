package io.snapfeed.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.StorageWriter;
import io.snapfeed.replay.ResolvedPoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The folder of the new table, and the names in it. None comes from the log but the end of a
 * copy's, so no logged path leads a write elsewhere.
 *
 * <p>A marker file claims the folder from the first write to the last. A later restore of the same
 * table may take over a folder that has it, and reuses the copies. The metadata file is written
 * after all that it names, so a restore that is killed leaves no table.
 */
public final class Destination {
  private static final String MARKER = "snapfeed-restore.unfinished";
  private static final String DATA = "data";
  private static final String DELETES = "deletes";
  private static final int MAX_NAME_LENGTH = 100;
  private static final Pattern COPY =
      Pattern.compile("(\\p{XDigit}{%d})-.*".formatted(PathDigest.LENGTH));
  private static final Pattern OF_AN_ATTEMPT =
      Pattern.compile("restore-([-\\p{XDigit}]{36})-\\d+\\.\\w+");

  /** Readers that are given only the folder look for this name, by the hint. */
  private static final String FIRST_VERSION = "v1.metadata.json";

  private final String location;
  private final Storage storage;
  private final StorageWriter writer;
  private final boolean isResumed;
  private final String attempt = UUID.randomUUID().toString();
  private final AtomicLong written = new AtomicLong();

  /** Refuses a folder that holds anything but an unfinished restore. It writes nothing. */
  Destination(String location, Storage storage) {
    this.location = location;
    this.storage = storage;
    this.writer = new StorageWriter(storage);
    this.isResumed = storage.size(inside(MARKER)).isPresent();
    if (!isResumed) {
      requireEmpty();
    }
  }

  String location() {
    return location;
  }

  StorageWriter writer() {
    return writer;
  }

  boolean isResumed() {
    return isResumed;
  }

  /** The first write. The folder is looked at again, since the check may have taken long. */
  void claim(ResolvedPoint source, boolean copiesFiles) {
    String table = requireNonNullElse(source.tableUuid(), source.table());
    String own = (copiesFiles ? "copy " : "share ") + table;
    if (storage.size(inside(MARKER)).isEmpty()) {
      requireEmpty();
    }
    if (writer.create(inside(MARKER), own.getBytes(UTF_8))) {
      return;
    }
    String other = new String(read(inside(MARKER)), UTF_8);
    if (!isResumed) {
      throw refusal("a restore that was begun meanwhile");
    } else if (!other.endsWith(" " + table)) {
      throw refusal("an unfinished restore of another table");
    } else if (!other.equals(own)) {
      throw refusal(
          "an unfinished restore that resumes only "
              + (copiesFiles ? "without" : "with")
              + " --copy-files");
    }
  }

  /** The metadata file of an earlier attempt that only its last steps are missing from. */
  Optional<String> written(RestoredProperties properties) {
    Optional<String> file = isResumed ? metadataFile() : Optional.empty();
    if (file.isPresent()) {
      Map<String, String> stored = new HashMap<>();
      Json.read(read(file.get()), JsonNode.class, file.get())
          .path("properties")
          .forEachEntry((key, value) -> stored.put(key, value.asText()));
      if (!properties.describe(stored)) {
        throw new ActionRequiredException(
            "Cannot restore to %s: it holds a nearly finished restore of another point, or with other flags. Finish that restore by running it with its own flags%s, or choose a new folder."
                .formatted(
                    location,
                    Optional.ofNullable(stored.get(RestoredProperties.SNAPSHOT_ID))
                        .map(id -> " and --snapshot " + id)
                        .orElse("")));
      }
    }
    return file;
  }

  /** The same for each attempt. The folders spread the requests, as S3 asks. */
  String copyOf(String loggedPath) {
    String digest = PathDigest.of(loggedPath).hex();
    String name = Locations.fileName(loggedPath).replaceAll("[^\\w.-]", "_");
    return inside(
        DATA,
        digest.substring(0, 2),
        digest + "-" + name.substring(Math.max(0, name.length() - MAX_NAME_LENGTH)));
  }

  /** The size of what an earlier attempt left there. */
  OptionalLong sizeOfCopy(String copy) {
    return isResumed ? storage.size(copy) : OptionalLong.empty();
  }

  String newDeleteFile(String extension) {
    return inside(DATA, DELETES, newName(extension));
  }

  String newManifest() {
    return inside(Locations.METADATA_FOLDER, newName("avro"));
  }

  /**
   * Deletes what other attempts wrote and this one does not use. Only the attempt that has
   * published may, since another could still be running.
   *
   * @param ofPoint the logged paths of the point's files, whose copies stay
   */
  void removeLeftovers(Stream<String> ofPoint) {
    if (!isResumed) {
      return;
    }
    long[] wanted = ofPoint.mapToLong(path -> PathDigest.of(path).asLong()).sorted().toArray();
    Stream.concat(
            Stream.of(inside(Locations.METADATA_FOLDER)),
            storage.list(inside(DATA)).stream()
                .filter(FolderEntry::isFolder)
                .map(folder -> inside(DATA, folder.name())))
        .forEach(
            folder ->
                storage.list(folder).stream()
                    .filter(entry -> isLeftover(entry.name(), wanted))
                    .forEach(entry -> writer.delete(folder + "/" + entry.name())));
  }

  /** Makes the folder a table. A catalog numbers its versions in another way than a folder does. */
  String publish(byte[] metadata, boolean forCatalog) {
    String file =
        inside(
            Locations.METADATA_FOLDER,
            forCatalog ? "00000-" + attempt + ".metadata.json" : FIRST_VERSION);
    if (metadataFile().isPresent() || !writer.create(file, metadata)) {
      throw refusal("the work of another restore, which was begun meanwhile");
    }
    return file;
  }

  /** The last step. */
  void release(String metadataFile) {
    if (Locations.fileName(metadataFile).equals(FIRST_VERSION)) {
      var unused =
          writer.create(
              inside(Locations.METADATA_FOLDER, "version-hint.text"), "1".getBytes(UTF_8));
    }
    writer.delete(inside(MARKER));
  }

  private boolean isLeftover(String name, long[] wantedCopies) {
    Matcher own = OF_AN_ATTEMPT.matcher(name);
    Matcher copy = COPY.matcher(name);
    return own.matches()
        ? !own.group(1).equals(attempt)
        : copy.matches()
            && Arrays.binarySearch(wantedCopies, new PathDigest(copy.group(1)).asLong()) < 0;
  }

  /** File managers leave hidden files, and S3's console an object for the folder itself. */
  private void requireEmpty() {
    if (metadataFile().isPresent()) {
      throw refusal("a table");
    }
    storage.list(location, "", 1000).stream()
        .map(FolderEntry::name)
        .filter(name -> !name.startsWith(".") && !name.equals("lost+found"))
        .findFirst()
        .ifPresent(
            name -> {
              throw refusal("other files, such as " + name);
            });
  }

  private Optional<String> metadataFile() {
    return new FolderRules(storage).metadataFileOf(location);
  }

  private byte[] read(String file) {
    try (InputStream in = storage.open(file)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String newName(String extension) {
    return "restore-%s-%d.%s".formatted(attempt, written.incrementAndGet(), extension);
  }

  private String inside(String... names) {
    return location + "/" + String.join("/", names);
  }

  private ActionRequiredException refusal(String content) {
    return new ActionRequiredException(
        "Cannot restore to %s: it holds %s. Choose a new or empty folder."
            .formatted(location, content));
  }
}
