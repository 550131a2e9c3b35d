package io.snapfeed.client;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * A group's place in one partition.
 *
 * <p>Tables share a partition and their commits interleave, so one offset cannot say where each
 * stands. The committed offset is the start of the oldest unfinished commit, and its metadata says
 * which records from there on are done.
 *
 * @param offset where reading resumes
 * @param through everything before this offset is done, but for the unfinished commits
 * @param unfinished the offset of the first record of each
 */
record GroupPosition(long offset, long through, Set<Long> unfinished) {
  /** The default of the broker's {@code offset.metadata.max.bytes}. */
  private static final int MAX_METADATA = 4096;

  private static final String MARK = "snapfeed-1";

  static GroupPosition at(long offset) {
    return new GroupPosition(offset, offset, Set.of());
  }

  /** Ignores metadata that was written for another offset, as after a mirror translated it. */
  static GroupPosition of(OffsetAndMetadata committed) {
    long offset = committed.offset();
    String prefix = MARK + " " + offset + " ";
    if (!committed.metadata().startsWith(prefix)) {
      return at(offset);
    }
    List<Long> offsets =
        Pattern.compile(" ")
            .splitAsStream(committed.metadata().substring(prefix.length()))
            .map(distance -> offset + Long.parseLong(distance))
            .toList();
    return new GroupPosition(
        offset, offsets.get(0), Set.copyOf(offsets.subList(1, offsets.size())));
  }

  /** Empty if so many commits are unfinished that the broker would refuse the metadata. */
  Optional<OffsetAndMetadata> toOffset() {
    String metadata =
        Stream.concat(Stream.of(through), unfinished.stream().sorted())
            .map(position -> Long.toString(position - offset))
            .collect(Collectors.joining(" ", MARK + " " + offset + " ", ""));
    return metadata.length() > MAX_METADATA
        ? Optional.empty()
        : Optional.of(new OffsetAndMetadata(offset, metadata));
  }
}
