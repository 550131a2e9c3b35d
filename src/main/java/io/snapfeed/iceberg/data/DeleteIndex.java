package io.snapfeed.iceberg.data;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileId;
import io.snapfeed.iceberg.manifest.TableTypes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the delete files that apply to a data file, by the rules of Iceberg's specification. */
public final class DeleteIndex {
  private final Map<String, List<ContentFile>> byPath = new HashMap<>();
  private final Map<Scope, List<ContentFile>> byPartition = new HashMap<>();
  private final List<ContentFile> everywhere = new ArrayList<>();

  /** A partition by its values, since its fields may be renamed. */
  public record Scope(int specId, List<@Nullable String> values) {
    public static Scope of(ContentFile file) {
      return new Scope(file.specId(), new ArrayList<>(file.partition().values()));
    }
  }

  /** What makes two delete files hide the same rows. */
  private record Identity(FileId id, long sequenceNumber) {
    static Identity of(ContentFile file) {
      return new Identity(file.id(), file.dataSequenceNumber());
    }
  }

  public DeleteIndex(Collection<ContentFile> deletes, TableTypes types) {
    for (ContentFile file : deletes) {
      boolean byEquality = file.content() == Content.EQUALITY_DELETES;
      if (!byEquality && file.referencedDataFile() != null) {
        byPath.computeIfAbsent(file.referencedDataFile(), path -> new ArrayList<>(1)).add(file);
      } else if (byEquality && isUnpartitioned(file, types)) {
        everywhere.add(file);
      } else {
        byPartition.computeIfAbsent(Scope.of(file), scope -> new ArrayList<>()).add(file);
      }
    }
  }

  /** The delete files of the first list that the second lacks. */
  public static List<ContentFile> minus(List<ContentFile> some, List<ContentFile> others) {
    Set<Identity> known = others.stream().map(Identity::of).collect(Collectors.toSet());
    return some.stream().filter(file -> !known.contains(Identity.of(file))).toList();
  }

  /** A deletion vector holds all the positions of its data file, so it stands in for the others. */
  public List<ContentFile> of(ContentFile data) {
    List<ContentFile> deletes = candidates(data).toList();
    boolean hasVector = deletes.stream().anyMatch(DeleteIndex::isVector);
    return deletes.stream()
        .filter(file -> !hasVector || isVector(file) || file.content() == Content.EQUALITY_DELETES)
        .toList();
  }

  /** All that are in the file's scope and new enough. */
  public Stream<ContentFile> candidates(ContentFile data) {
    return Stream.of(
            byPath.getOrDefault(data.path(), List.of()),
            byPartition.isEmpty()
                ? List.<ContentFile>of()
                : byPartition.getOrDefault(Scope.of(data), List.of()),
            everywhere)
        .flatMap(List::stream)
        .filter(
            file ->
                file.content() == Content.EQUALITY_DELETES
                    ? data.dataSequenceNumber() < file.dataSequenceNumber()
                    : data.dataSequenceNumber() <= file.dataSequenceNumber());
  }

  public static boolean isVector(ContentFile file) {
    return file.contentOffset() != null;
  }

  /** Format v1 cannot drop a partition field, and makes it void instead. */
  private static boolean isUnpartitioned(ContentFile file, TableTypes types) {
    return types
        .spec(file.specId())
        .map(spec -> spec.fields().stream().allMatch(field -> field.transform().equals("void")))
        .orElse(file.partition().isEmpty());
  }
}
