package io.snapfeed.archive;

import io.snapfeed.codec.Json;
import io.snapfeed.log.ChainHead;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lets the fuzzer write and read single files of an archive. */
public final class ArchiveFiles {
  private static final SigningKey.Pair KEYS = SigningKey.generate();

  private ArchiveFiles() {}

  public static byte[] segment(String table, List<byte[]> values) {
    return new Segment(table, 1, values).toBytes();
  }

  /** One after each record. */
  public static List<byte[]> checkpoints(String table, List<byte[]> values) {
    List<byte[]> stored = new ArrayList<>();
    Optional<Checkpoint> previous = Optional.empty();
    for (byte[] value : values) {
      long sequence = stored.size() + 1L;
      ArchiveProgress progress =
          new ArchiveProgress(Map.of(table, ChainHead.of(sequence, value)), Map.of("0", sequence));
      previous = Optional.of(Checkpoint.after(previous, progress, Instant.now(), KEYS.signing()));
      stored.add(previous.get().stored());
    }
    return stored;
  }

  public static void readSegment(byte[] stored, String location) {
    Segment.parse(stored, location).head();
  }

  /** Uses all of it, as archiving does before any signature is checked. */
  public static void readCheckpoint(byte[] stored, String location) {
    Checkpoint checkpoint = Checkpoint.parse(stored, location);
    Json.write(
        List.of(
            checkpoint.progress(),
            checkpoint.createdAt().toString(),
            checkpoint.isSignedBy(KEYS.verifying())));
  }
}
