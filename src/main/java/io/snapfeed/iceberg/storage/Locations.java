package io.snapfeed.iceberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Iceberg locations as text. They are not URIs: {@code %} and {@code +} in them are literal. */
public final class Locations {
  public static final String METADATA_FOLDER = "metadata";

  private static final Pattern SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):/.*", Pattern.DOTALL);
  private static final Pattern FILE_SCHEME = Pattern.compile("(?i)^file:(//(localhost)?(?=/))?");
  private static final Pattern METADATA_FILE = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");

  private static final Pattern OUTER_PARTS =
      Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]+:|\\.)?/+|/+$");

  private static final Pattern USER_INFO =
      Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+://[^/:@]*:(?!\\d*/)[^@]+@.*");

  private Locations() {}

  /** The scheme in lower case; {@code file} for a plain path. */
  public static String scheme(String location) {
    Matcher matcher = SCHEME.matcher(location);
    return matcher.matches() ? matcher.group(1).toLowerCase(Locale.ROOT) : "file";
  }

  public static boolean isLocal(String location) {
    return scheme(location).equals("file");
  }

  public static boolean isS3(String location) {
    return Set.of("s3", "s3a", "s3n").contains(scheme(location));
  }

  /** The file that a plain path or any of the {@code file:} forms names. */
  public static Path localPath(String location) {
    return Path.of(FILE_SCHEME.matcher(location).replaceFirst(""));
  }

  /** One spelling for a location that a writer named: no {@code file:}, and no alias of S3. */
  public static String plainSpelling(String location) {
    return isS3(location)
        ? "s3" + location.substring(location.indexOf(':'))
        : FILE_SCHEME.matcher(location).replaceFirst("");
  }

  /** Whether a location is this folder or lies below it, going by the text alone. */
  public static boolean isWithin(String folder, String location) {
    return (plainSpelling(location) + "/")
        .startsWith(plainSpelling(folder).replaceFirst("/*$", "/"));
  }

  /**
   * One spelling for a location that a user typed: no trailing slash, {@code s3://} for its
   * aliases, and a local one as an absolute path.
   */
  public static String normalize(String typed) {
    String location = typed.strip();
    if (USER_INFO.matcher(location).matches()) {
      throw new UsageException(
          "A location cannot hold a password. Give credentials as storage.* settings, such as"
              + " storage.s3.secret-access-key.");
    }
    if (!isLocal(location)) {
      String scheme = isS3(location) ? "s3" : scheme(location);
      return (scheme + location.substring(location.indexOf(':'))).replaceFirst("/+$", "");
    }
    try {
      Path path =
          localPath(
              location.replaceFirst(
                  "^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home"))));
      // File managers and Path.toUri() escape spaces and the like; Iceberg does not.
      if (location.regionMatches(true, 0, "file:", 0, 5)
          && location.matches(".*%\\p{XDigit}{2}.*")
          && !Files.exists(path)) {
        path = localPath(URLDecoder.decode(location.replace("+", "%2B"), UTF_8));
      }
      return path.toAbsolutePath().normalize().toString();
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "Cannot use the location %s: %s. For a name outside ASCII, run with a UTF-8 locale."
              .formatted(typed, e.getMessage()),
          e);
    }
  }

  /** Whether a location that a table's metadata names is this one, in whatever spelling. */
  public static boolean isSame(String written, String location) {
    if (!TableName.isLocation(written)) {
      return false;
    }
    try {
      return normalize(written).equals(normalize(location))
          || (isLocal(written)
              && isLocal(location)
              && Files.isSameFile(localPath(written), localPath(location)));
    } catch (IOException | UsageException e) {
      return false;
    }
  }

  /**
   * The path from a folder down to a location, such as {@code metadata/a.avro}, if there is one.
   */
  public static Optional<String> below(String folder, String location) {
    String prefix = plain(folder) + "/";
    return Optional.of(plain(location))
        .filter(path -> path.startsWith(prefix))
        .map(path -> path.substring(prefix.length()))
        .filter(path -> !("/" + path + "/").contains("/../"));
  }

  public static String fileName(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  public static String parent(String location) {
    return location.substring(0, Math.max(0, location.lastIndexOf('/')));
  }

  public static boolean isMetadataFile(String location) {
    String name = fileName(location);
    return !name.startsWith(".") && METADATA_FILE.matcher(name).matches();
  }

  /** The table's folder, given that, its {@code metadata} folder or a file in there. */
  public static String tableFolder(String location) {
    String folder = isMetadataFile(location) ? parent(location) : location;
    return fileName(folder).equals(METADATA_FOLDER) ? parent(folder) : folder;
  }

  /** Without scheme and outer slashes, which writers spell in several ways within one table. */
  private static String plain(String location) {
    return OUTER_PARTS.matcher(location).replaceAll("");
  }
}
