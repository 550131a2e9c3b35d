package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.codec.HashChain;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.replay.source.Landmark;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One table's objects in an archive. A segment is named for its first record alone, so of all the
 * writers that would continue a table from one record, exactly one succeeds.
 */
record TableFolder(ObjectStore store, String name) {
  static final String PARENT = "tables";

  private static final Pattern SEGMENT = Pattern.compile("00(\\d{18})\\.zst");
  private static final Pattern LANDMARK =
      Pattern.compile("00(\\d{18})_(-?\\d{1,18})_(-?\\d{1,18})\\.start");
  private static final int READABLE_CHARACTERS = 80;
  private static final int HASH_CHARACTERS = 24;

  /** The first sequences of the segments, in order, and the landmarks. */
  record Contents(List<Long> segments, List<Landmark> landmarks) {}

  /** The folder's name: the end of the table's, for people, and a hash of all of it. */
  static String nameFor(String table) {
    String readable =
        table
            .substring(Math.max(0, table.length() - READABLE_CHARACTERS))
            .replaceAll("[^A-Za-z0-9._-]", "_")
            .replaceFirst("^[._-]+", "");
    return readable + "-" + HashChain.hash(table.getBytes(UTF_8)).substring(0, HASH_CHARACTERS);
  }

  Contents list() {
    List<String> names = store.list(PARENT + "/" + name);
    return new Contents(
        names.stream()
            .map(SEGMENT::matcher)
            .filter(Matcher::matches)
            .map(segment -> Long.valueOf(segment.group(1)))
            .toList(),
        names.stream()
            .map(LANDMARK::matcher)
            .filter(Matcher::matches)
            .map(
                mark ->
                    new Landmark(
                        Long.parseLong(mark.group(1)),
                        Long.parseLong(mark.group(2)),
                        Long.parseLong(mark.group(3))))
            .toList());
  }

  /** Reads a segment that is known to exist. */
  Segment read(long firstSequence) {
    String location = locate(firstSequence);
    Segment segment =
        Segment.parse(store.readListed(key(firstSequence), Segment.MAX_BYTES), location);
    if (segment.firstSequence() != firstSequence || !nameFor(segment.table()).equals(name)) {
      throw new CorruptLogException(
          "%s is misplaced: it holds records of %s from %d."
              .formatted(location, segment.table(), segment.firstSequence()));
    }
    return segment;
  }

  /** Returns false if a segment already starts at that record. */
  boolean create(Segment segment) {
    return store.create(key(segment.firstSequence()), segment.toBytes());
  }

  /** Notes a landmark in the name of an empty object, so that one listing finds them all. */
  void mark(Landmark landmark) {
    store.create(
        key(
            landmark.sequence(),
            "_" + landmark.changedAtMs() + "_" + landmark.observedAtMs() + ".start"),
        new byte[0]);
  }

  String locate(long firstSequence) {
    return store.locate(key(firstSequence));
  }

  private String key(long firstSequence) {
    return key(firstSequence, ".zst");
  }

  private String key(long sequence, String suffix) {
    return String.format(Locale.ROOT, "%s/%s/%020d%s", PARENT, name, sequence, suffix);
  }
}
