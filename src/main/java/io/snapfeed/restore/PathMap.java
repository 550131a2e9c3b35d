package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.Locations;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Says where files are that have moved since they were logged, as into a replica or a backup. */
public final class PathMap {
  public static final PathMap NONE = new PathMap(List.of());

  /** Partition folders have an equals sign too, but no location follows theirs. */
  private static final Pattern BEFORE_LOCATION =
      Pattern.compile("=(?=/|~|\\.\\.?(/|$)|[A-Za-z][A-Za-z0-9+.-]+:/)");

  private final List<Move> longestFirst;

  private record Move(String from, String to) {
    /** A move takes whole folders and files, and never leads out of its target. */
    Optional<String> apply(String path) {
      if (!path.equals(from) && !path.startsWith(from + "/")) {
        return Optional.empty();
      }
      String rest = path.substring(from.length());
      if ((rest + "/").contains("/../")) {
        throw new ActionRequiredException(
            "Cannot map %s: the .. in its path would lead out of %s. Give that file a --map-path of its own."
                .formatted(path, to));
      }
      return Optional.of(to + rest);
    }
  }

  private PathMap(List<Move> longestFirst) {
    this.longestFirst = longestFirst;
  }

  /** Reads arguments of the form {@code OLD=NEW}. */
  public static PathMap parse(List<String> arguments) {
    return new PathMap(
        arguments.stream()
            .map(PathMap::move)
            .sorted(Comparator.comparingInt(move -> -move.from().length()))
            .toList());
  }

  boolean isEmpty() {
    return longestFirst.isEmpty();
  }

  /** The places to try for a logged path, in order. Empty if no {@code OLD} matches it. */
  List<String> placesOf(String logged) {
    if (isEmpty()) {
      return List.of();
    }
    String path = Locations.plainSpelling(logged);
    return longestFirst.stream()
        .flatMap(move -> move.apply(path).stream())
        .map(place -> place.equals(path) ? logged : place)
        .toList();
  }

  /** Each {@code OLD} that none of the files is under. */
  List<String> unusedBy(List<ContentFile> files) {
    return longestFirst.stream()
        .filter(
            move ->
                files.stream()
                    .allMatch(file -> move.apply(Locations.plainSpelling(file.path())).isEmpty()))
        .map(Move::from)
        .distinct()
        .toList();
  }

  private static Move move(String argument) {
    String[] sides = argument.split("=", -1);
    if (sides.length != 2) {
      sides = BEFORE_LOCATION.split(argument, -1);
    }
    if (sides.length != 2 || sides[0].isBlank() || sides[1].isBlank()) {
      throw new UsageException(
          "Cannot use --map-path: it takes OLD=NEW, such as s3://lake/orders=s3://replica/orders."
              + " If OLD or NEW holds an = sign, start NEW with /, with ./ or with a scheme such as"
              + " s3://.");
    }
    return new Move(
        prefix(Locations.normalize(sides[0])),
        prefix(FolderRules.location("--map-path", sides[1])));
  }

  /** The root folder is the only one that ends in a slash. */
  private static String prefix(String folder) {
    return folder.replaceFirst("/$", "");
  }
}
