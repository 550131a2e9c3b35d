package io.snapfeed.log;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Live files in a map, in the order in which they came. {@link FileFold} says what to do to it. */
public final class FileMultiset {
  /** The copies of each file, oldest first. The lists are never changed, so maps can share them. */
  private final Map<FileId, List<ContentFile>> files = new LinkedHashMap<>();

  public FileMultiset copy() {
    FileMultiset copy = new FileMultiset();
    copy.files.putAll(files);
    return copy;
  }

  public List<ContentFile> list() {
    return files.values().stream().flatMap(List::stream).toList();
  }

  /** The files of which the other has no copy. */
  public List<ContentFile> without(FileMultiset other) {
    return list().stream().filter(file -> !other.files.containsKey(file.id())).toList();
  }

  public void add(ContentFile file) {
    files.merge(
        file.id(),
        List.of(file),
        (copies, one) -> Stream.concat(copies.stream(), one.stream()).toList());
  }

  /** Removes one copy. Returns false if the file is not live. */
  public boolean remove(ContentFile file, long dataSequenceNumber) {
    List<ContentFile> copies = new ArrayList<>(files.getOrDefault(file.id(), List.of()));
    OptionalInt chosen =
        FileFold.copyToRemove(
            IntStream.range(0, copies.size()),
            index -> copies.get(index).dataSequenceNumber(),
            dataSequenceNumber);
    chosen.ifPresent(copies::remove);
    files.compute(file.id(), (id, old) -> copies.isEmpty() ? null : copies);
    return chosen.isPresent();
  }
}
