package io.snapfeed.archive;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.log.ChainHead;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.Witness;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What a series of checkpoints vouches for, as far as its signatures and links hold.
 *
 * @param witnesses by table, each hash under the first checkpoint that lists it
 * @param newest the last checkpoint that passed
 */
public record Attestation(
    Map<String, List<Witness>> witnesses, Optional<Checkpoint> newest, List<Fault> faults) {
  /** For a check without checkpoints. */
  public static final Attestation NONE = new Attestation(Map.of(), Optional.empty(), List.of());

  /**
   * Checks every checkpoint from the first.
   *
   * @param keys several, if the key was changed along the way
   * @param knownHash that of a checkpoint which must be in the series
   * @param tables those whose hashes to keep
   */
  public static Attestation of(
      CheckpointSeries series,
      List<VerifyingKey> keys,
      Optional<String> knownHash,
      Predicate<String> tables) {
    Map<String, List<Witness>> witnesses = new TreeMap<>();
    Map<String, ChainHead> known = new HashMap<>();
    Optional<Checkpoint> newest = Optional.empty();
    boolean foundKnown = knownHash.isEmpty();
    try {
      for (long number : series.numbers()) {
        Checkpoint checkpoint = next(series, number, newest, keys);
        for (Map.Entry<String, ChainHead> head : checkpoint.listed().tables().entrySet()) {
          String table = head.getKey();
          if (tables.test(table) && !head.getValue().equals(known.put(table, head.getValue()))) {
            witnesses
                .computeIfAbsent(table, name -> new ArrayList<>())
                .add(Witness.of("checkpoint " + number, head.getValue()));
          }
        }
        foundKnown |= knownHash.filter(checkpoint.hash()::equalsIgnoreCase).isPresent();
        newest = Optional.of(checkpoint);
      }
      require(newest.isPresent(), "There are no checkpoints in " + series.location() + ".");
      require(
          foundKnown,
          "No checkpoint in %s has the hash %s. Either the hash is wrong, or the series of checkpoints was cut short or replaced."
              .formatted(series.location(), knownHash.orElse("")));
      return new Attestation(witnesses, newest, List.of());
    } catch (CorruptLogException e) {
      return new Attestation(
          witnesses, newest, List.of(new Fault(null, null, requireNonNull(e.getMessage()))));
    }
  }

  List<Witness> of(String table) {
    return witnesses.getOrDefault(table, List.of());
  }

  private static Checkpoint next(
      CheckpointSeries series,
      long number,
      Optional<Checkpoint> previous,
      List<VerifyingKey> keys) {
    long expected = previous.map(Checkpoint::number).orElse(0L) + 1;
    require(number == expected, series.locate(expected) + " is missing.");
    Checkpoint checkpoint = series.read(number);
    require(
        keys.stream().anyMatch(checkpoint::isSignedBy),
        series.locate(number)
            + " is not signed by the given key. Either --public-key names the wrong key, or the"
            + " checkpoint was changed.");
    require(
        Objects.equals(checkpoint.previousHash(), previous.map(Checkpoint::hash).orElse(null)),
        series.locate(number)
            + " does not follow the checkpoint before it, so the earlier checkpoint was replaced.");
    return checkpoint;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new CorruptLogException(otherwise);
    }
  }
}
