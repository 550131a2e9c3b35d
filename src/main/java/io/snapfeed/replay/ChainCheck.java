package io.snapfeed.replay;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.replay.source.StoredRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks one copy of one table's records: sequences, hashes, parts, and what others say the hashes
 * are. It stops at the first fault, since nothing after it can be trusted.
 */
public final class ChainCheck {
  /** A hash that a record must have, on the word of a witness such as {@code checkpoint 3}. */
  public record Anchor(ChainHead head, String witness) {}

  private final String table;
  private final RecordDecoder decoder;
  private final Map<Long, List<Anchor>> anchors;
  private final PartsCheck parts = new PartsCheck();
  private long firstSequence;
  private @Nullable ChainHead head;
  private String headPlace = "";
  private long lastAnchored;
  private @Nullable Fault fault;

  public ChainCheck(String table, RecordDecoder decoder, List<Anchor> anchors) {
    this.table = table;
    this.decoder = decoder;
    this.anchors =
        anchors.stream().collect(Collectors.groupingBy(anchor -> anchor.head().sequence()));
  }

  public void accept(StoredRecord stored) {
    if (fault != null) {
      return;
    }
    long expected = head == null ? Math.max(1, stored.sequence()) : head.sequence() + 1;
    try {
      FeedRecord record = decoder.decode(stored.value());
      fault =
          checkPlace(record, stored)
              .or(() -> checkLink(record, stored))
              .or(() -> advance(record, stored))
              .orElse(null);
    } catch (SnapfeedException e) {
      fault =
          new Fault(
              table,
              expected,
              "record %d, at %s, cannot be read. %s"
                  .formatted(expected, stored.place(), e.getMessage()));
    }
  }

  /** Ends the check, because the store could not hand over the next record. */
  public void abandon(String why) {
    if (fault == null) {
      fault = new Fault(table, head == null ? 1 : head.sequence() + 1, why);
    }
  }

  public Optional<Fault> fault() {
    return Optional.ofNullable(fault);
  }

  /** The first record that was seen; 0 if none was. */
  public long firstSequence() {
    return firstSequence;
  }

  /** The last record that passed. */
  public Optional<ChainHead> head() {
    return Optional.ofNullable(head);
  }

  private Optional<Fault> checkPlace(FeedRecord record, StoredRecord stored) {
    long sequence = record.sequence();
    long expected = head == null ? Math.max(1, sequence) : head.sequence() + 1;
    if (!record.table().equals(table)) {
      return fault(
          expected,
          "the record at %s says that it belongs to %s.".formatted(stored.place(), record.table()));
    } else if (sequence < expected) {
      return fault(
          sequence,
          "record %d is repeated or out of order: it is at %s, where record %d belongs."
              .formatted(sequence, stored.place(), expected));
    } else if (sequence > expected) {
      return fault(
          expected,
          "record %d is missing or out of order: at %s, where it belongs, is record %d."
              .formatted(expected, stored.place(), sequence));
    } else if (stored.sequence() != 0 && stored.sequence() != sequence) {
      return fault(
          sequence,
          "record %d, at %s, is filed as record %d."
              .formatted(sequence, stored.place(), stored.sequence()));
    }
    return Optional.empty();
  }

  private Optional<Fault> checkLink(FeedRecord record, StoredRecord stored) {
    long sequence = record.sequence();
    String link = record.previousHash();
    if (head != null && !head.hash().equals(link)) {
      return fault(
          head.sequence(),
          "record %d, at %s, does not have the hash that record %d names. One of the two was changed."
              .formatted(head.sequence(), headPlace, sequence));
    } else if ((sequence == 1) != (link == null)) {
      return fault(
          sequence,
          "record %d, at %s, has the previous_hash %s.".formatted(sequence, stored.place(), link));
    }
    // A copy that starts late can still be held to what is said of the record before its first.
    return head == null && link != null
        ? checkAnchors(new ChainHead(sequence - 1, link))
        : Optional.empty();
  }

  private Optional<Fault> advance(FeedRecord record, StoredRecord stored) {
    ChainHead next = ChainHead.of(record.sequence(), stored.value());
    Optional<Fault> found =
        parts
            .check(record)
            .flatMap(
                why ->
                    fault(
                        record.sequence(),
                        "record %d, at %s, %s.".formatted(record.sequence(), stored.place(), why)))
            .or(() -> checkAnchors(next));
    if (found.isEmpty()) {
      firstSequence = head == null ? record.sequence() : firstSequence;
      head = next;
      headPlace = stored.place();
    }
    return found;
  }

  private Optional<Fault> checkAnchors(ChainHead found) {
    for (Anchor anchor : anchors.getOrDefault(found.sequence(), List.of())) {
      if (!anchor.head().equals(found)) {
        long earliest = Math.min(lastAnchored + 1, found.sequence());
        return fault(
            earliest,
            "record %d does not have the hash that %s gives it. %s"
                .formatted(
                    found.sequence(),
                    anchor.witness(),
                    earliest == found.sequence()
                        ? "It was changed."
                        : "The log was rewritten somewhere from record "
                            + earliest
                            + " to there."));
      }
      lastAnchored = found.sequence();
    }
    return Optional.empty();
  }

  private Optional<Fault> fault(long sequence, String message) {
    return Optional.of(new Fault(table, sequence, message));
  }
}
