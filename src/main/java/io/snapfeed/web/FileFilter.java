package io.snapfeed.web;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.replay.FileRow;
import io.snapfeed.replay.files.LazyList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Which files of a listing a request wants. The search looks at the path and the partition. */
record FileFilter(Optional<Search> search, Optional<Action> action, Optional<Content> content) {
  /** What a change did to a file. */
  enum Action {
    ADDED,
    REMOVED,
    UPDATED
  }

  static FileFilter of(Parameters parameters) {
    return new FileFilter(
        Search.of(parameters),
        parameters.choice("action", Action.class),
        parameters.choice("content", Content.class));
  }

  boolean takesAll() {
    return search.isEmpty() && action.isEmpty() && content.isEmpty();
  }

  boolean takes(FileRow row) {
    return action.map(wanted -> wanted.name().equalsIgnoreCase(row.action())).orElse(true)
        && content.map(wanted -> wanted == row.file().content()).orElse(true)
        && search.map(words -> words.finds(searchedText(row.file()))).orElse(true);
  }

  /** The rows that it takes. It copies none of them. */
  List<FileRow> select(List<FileRow> rows) {
    if (takesAll()) {
      return rows;
    }
    int[] taken = IntStream.range(0, rows.size()).filter(index -> takes(rows.get(index))).toArray();
    return new LazyList<>(taken.length, index -> rows.get(taken[index]));
  }

  /** The partition is spelled as the console shows it. */
  private static String searchedText(ContentFile file) {
    StringBuilder text = new StringBuilder(file.path());
    char separator = ' ';
    for (var field : file.partition().entrySet()) {
      text.append(separator).append(field.getKey()).append('=').append(field.getValue());
      separator = '/';
    }
    return text.toString();
  }
}
