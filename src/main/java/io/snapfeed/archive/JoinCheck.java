package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import io.snapfeed.replay.source.Damage;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import io.snapfeed.replay.source.Witness;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks that a table's records in an archive and on a topic are of one feed. An answer may come
 * from the archive alone, and then no link of the chain would show that they are not.
 */
public record JoinCheck(ArchivedTable archived, TableLog topic, RecordDecoder decoder) {
  /** One record that both have is enough, since each names the hash of all before it. */
  public void run(Optional<Witness> cursor, Damage damage) {
    Optional<ChainHead> head = archived.head();
    if (head.isPresent() && cursor.filter(end -> compare(end, damage)).isEmpty()) {
      for (Witness witness : fromTopic(head.get().sequence())) {
        if (compare(witness, damage)) {
          return;
        }
      }
    }
  }

  /** Returns whether the two could be compared. */
  private boolean compare(Witness witness, Damage damage) {
    Optional<ChainHead> found =
        witness.hash() == null ? Optional.empty() : archived.at(witness.sequence());
    if (found.filter(witness::contradicts).isPresent()) {
      damage.found(
          "The archive's record %d of %s does not have the hash that %s gives it. Either the record was changed, or two feeds share one archive.location."
              .formatted(witness.sequence(), archived.table(), witness.name()));
    }
    return found.isPresent();
  }

  /** Reads one record: at a landmark, which takes no search, or else the oldest that is left. */
  private List<Witness> fromTopic(long lastArchived) {
    long from =
        topic.landmarks().stream()
            .mapToLong(Landmark::sequence)
            .filter(sequence -> sequence <= lastArchived)
            .max()
            .orElse(1);
    List<Witness> witnesses = new ArrayList<>();
    topic.read(
        from,
        stored -> {
          witnesses.addAll(wordOf(stored, decoder));
          return witnesses.isEmpty();
        });
    return witnesses;
  }

  /** What a record on the topic says of itself and the one before; nothing if it is damaged. */
  static List<Witness> wordOf(StoredRecord stored, RecordDecoder decoder) {
    try {
      FeedRecord record = decoder.decode(stored.value());
      String before = ChainLink.followsLoss(record) ? null : record.previousHash();
      return List.of(
          Witness.of("the topic", ChainHead.of(record.sequence(), stored.value())),
          new Witness("the topic", record.sequence() - 1, before));
    } catch (CorruptLogException e) {
      return List.of();
    }
  }
}
