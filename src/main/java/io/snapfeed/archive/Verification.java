package io.snapfeed.archive;

import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.log.ChainHead;
import io.snapfeed.replay.ChainCheck;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.LostRecords;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.Witness;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the copies of the log against themselves, each other and the checkpoints. Tell it what to
 * expect, hand it the archive and then the topic's records, and then ask for the verdicts.
 */
public final class Verification {
  /**
   * What was found of one table.
   *
   * @param firstSequence 0 if no record passed
   * @param lastSequence the last record that passed
   * @param signedThrough the last record for which a checkpoint vouches; 0 if none does
   */
  public record Verdict(
      String table,
      long firstSequence,
      long lastSequence,
      long signedThrough,
      @Nullable Fault fault) {}

  private final RecordDecoder decoder;
  private final Attestation attestation;
  private final boolean startMayBeGone;
  private final Map<String, ChainCheck> archived = new HashMap<>();
  private final Map<String, ChainCheck> published = new HashMap<>();
  private final Map<String, List<TableEnd>> expected = new HashMap<>();
  private final List<Fault> faults = new ArrayList<>();

  /** The attestation must be older than the view of the log, or a log that grows would seem cut. */
  public Verification(RecordDecoder decoder, Attestation attestation, boolean startMayBeGone) {
    this.decoder = decoder;
    this.attestation = attestation;
    this.startMayBeGone = startMayBeGone;
    faults.addAll(attestation.faults());
  }

  /** Holds a table's log to what was said of it before any copy is read. */
  public void expect(String table, TableEnd end) {
    expected.computeIfAbsent(table, name -> new ArrayList<>()).add(end);
  }

  /** Checks the archive's copy of one table, or of all. The listener sees each record. */
  public void checkArchive(
      Archive archive, Optional<String> only, Consumer<StoredRecord> listener) {
    Set<String> tables =
        new TreeSet<>(only.map(List::of).orElseGet(() -> archive.tables(faults::add)));
    tables.addAll(attestation.witnesses().keySet());
    for (String table : tables) {
      ChainCheck check = new ChainCheck(table, decoder, witnesses(table));
      try {
        archive
            .table(table)
            .read(
                1,
                record -> {
                  listener.accept(record);
                  check.accept(record);
                  return !check.hasStopped();
                });
      } catch (CorruptLogException e) {
        faults.removeIf(fault -> fault.message().equals(e.getMessage()));
        check.abandon(requireNonNull(e.getMessage()));
      }
      if (check.head().isPresent() || check.hasStopped()) {
        archived.put(table, check);
      }
    }
  }

  /** Takes the topic's next record of any table. */
  public void checkPublished(StoredRecord record) {
    published
        .computeIfAbsent(
            record.table(),
            table -> {
              // Each copy is one chain, so two that agree on a record agree on all before it.
              List<Witness> witnesses = witnesses(table);
              head(archived, table)
                  .ifPresent(head -> witnesses.add(Witness.of("the archive", head)));
              return new ChainCheck(table, decoder, witnesses);
            })
        .accept(record);
  }

  /** The faults that are no one table's. */
  public List<Fault> faults() {
    return List.copyOf(faults);
  }

  /** Of every table that a copy, a checkpoint or the feed knows, by name. */
  public List<Verdict> verdicts() {
    // A table that ended long ago may have expired whole.
    Stream<String> awaited =
        expected.entrySet().stream()
            .filter(ends -> !startMayBeGone || ends.getValue().stream().anyMatch(TableEnd::live))
            .map(Map.Entry::getKey);
    return Stream.concat(
            awaited,
            Stream.of(archived, published, attestation.witnesses())
                .flatMap(tables -> tables.keySet().stream()))
        .distinct()
        .sorted()
        .map(this::verdict)
        .toList();
  }

  private List<Witness> witnesses(String table) {
    List<Witness> witnesses = new ArrayList<>(attestation.of(table));
    expected.getOrDefault(table, List.of()).forEach(end -> witnesses.add(end.last()));
    return witnesses;
  }

  private Verdict verdict(String table) {
    List<ChainCheck> copies =
        Stream.of(archived.get(table), published.get(table)).filter(Objects::nonNull).toList();
    long first =
        copies.stream()
            .mapToLong(ChainCheck::firstSequence)
            .filter(sequence -> sequence > 0)
            .min()
            .orElse(0);
    long last = Math.max(lastSequence(archived, table), lastSequence(published, table));
    Optional<Fault> beyondCopies =
        copies.stream().anyMatch(ChainCheck::hasStopped)
            ? Optional.empty()
            : checkJoin(table).or(() -> checkEnds(table, first, last));
    Optional<Fault> fault =
        Stream.concat(
                copies.stream().flatMap(copy -> copy.faults().stream()), beyondCopies.stream())
            .reduce(Fault::and);
    long signed =
        attestation.of(table).stream()
            .mapToLong(Witness::sequence)
            .filter(sequence -> sequence >= first)
            .max()
            .orElse(0);
    return new Verdict(table, first, last, fault.isPresent() ? 0 : signed, fault.orElse(null));
  }

  private Optional<Fault> checkJoin(String table) {
    ChainCheck topic = published.get(table);
    long archiveEnd = lastSequence(archived, table);
    long topicEnd = lastSequence(published, table);
    if (topic == null || archiveEnd == 0) {
      return Optional.empty();
    } else if (topic.firstSequence() > archiveEnd + 1) {
      return fault(
          table,
          archiveEnd + 1,
          "records %d to %d are neither in the archive nor on the topic."
              .formatted(archiveEnd + 1, topic.firstSequence() - 1));
    }
    return topicEnd < archiveEnd
        ? fault(
            table,
            topicEnd + 1,
            "the topic ends at record %d, but the archive goes on to %d. The topic has lost its newest records."
                .formatted(topicEnd, archiveEnd))
        : Optional.empty();
  }

  private Optional<Fault> checkEnds(String table, long first, long last) {
    Optional<Witness> beyond =
        attestation.of(table).stream()
            .filter(witness -> witness.sequence() > last)
            .reduce((earlier, later) -> later);
    if (beyond.isPresent()) {
      String signed = beyond.get().name() + " lists record " + beyond.get().sequence();
      return fault(
          table,
          last + 1,
          last == 0
              ? "the log holds none of its records, but "
                  + signed
                  + ". The table was removed from the log."
              : "the log ends at record "
                  + last
                  + ", but "
                  + signed
                  + ". The log has lost its newest records.");
    }
    Optional<Witness> furthest =
        witnesses(table).stream().max(Comparator.comparingLong(Witness::sequence));
    if (furthest.isPresent() && furthest.get().sequence() > last) {
      return fault(
          table,
          last + 1,
          "%s: %s says that the log went that far, but no copy of the log that was read holds those records."
              .formatted(
                  new LostRecords(table, last + 1, furthest.get().sequence()),
                  furthest.get().name()));
    }
    return first > 1 && !startMayBeGone
        ? fault(
            table,
            1,
            "the records before %d are missing. Pass --archive for older history, or --allow-expired if retention removed them."
                .formatted(first))
        : Optional.empty();
  }

  private static Optional<Fault> fault(String table, long sequence, String message) {
    return Optional.of(new Fault(table, sequence, message));
  }

  private static long lastSequence(Map<String, ChainCheck> copies, String table) {
    return head(copies, table).map(ChainHead::sequence).orElse(0L);
  }

  private static Optional<ChainHead> head(Map<String, ChainCheck> copies, String table) {
    return Optional.ofNullable(copies.get(table)).flatMap(ChainCheck::head);
  }
}
