package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.log.ChainHead;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.Witness;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a second feed out of an archive. A feed is known by its records and not by its topic, so
 * one that moved to a mirrored or restored Kafka goes on.
 */
final class SameFeedCheck {
  private final Archive archive;
  private final FeedLog log;
  private final RecordDecoder decoder;
  private final Set<String> compared = new HashSet<>();
  private boolean sharesTable;
  private boolean agrees;
  private @Nullable String difference;

  SameFeedCheck(Archive archive, FeedLog log, RecordDecoder decoder) {
    this.archive = archive;
    this.log = log;
    this.decoder = decoder;
  }

  void run(LogView view) {
    List<FeedLog.Partition> partitions = view.partitions();
    Map<String, TableEnd> ends = view.ends();
    if (partitions.stream().allMatch(partition -> partition.end() == 0) && ends.isEmpty()) {
      return;
    }
    FeedLog.Partition first = partitions.get(0);
    if (first.uniqueId() && view.progress().offsets().containsKey(first.id())) {
      return;
    } else if (!archive.hasRecords()) {
      // Of two feeds that start together, neither has records there yet.
      if (!archive.claim(first.id())) {
        throw anotherFeed("it was begun from another topic");
      }
      return;
    } else if (first.uniqueId() && archive.isClaimedBy(first.id())) {
      return;
    }
    for (FeedLog.Partition partition : partitions) {
      log.read(partition, 0, this::compareFirst);
      if (agrees) {
        return;
      }
    }
    ends.forEach((table, end) -> compare(table, List.of(end.last())));
    if (!agrees && difference != null) {
      throw anotherFeed(difference);
    } else if (!sharesTable && !(compared.isEmpty() && ends.isEmpty())) {
      throw anotherFeed("it holds none of this feed's tables");
    }
  }

  /** Returns whether to look further. */
  private boolean compareFirst(StoredRecord stored) {
    if (compared.add(stored.table())) {
      List<Witness> word = JoinCheck.wordOf(stored, decoder);
      // Damage says nothing of whose log it is. The pass or `verify` reports it.
      sharesTable |= word.isEmpty();
      compare(stored.table(), word);
    }
    return !agrees;
  }

  private void compare(String table, List<Witness> witnesses) {
    if (agrees) {
      return;
    }
    ArchivedTable archived = archive.table(table);
    sharesTable |= !archived.isEmpty();
    for (Witness witness : witnesses) {
      Optional<ChainHead> found =
          witness.hash() == null ? Optional.empty() : archived.at(witness.sequence());
      if (found.isPresent() && !witness.contradicts(found.get())) {
        agrees = true;
      } else if (found.isPresent() && difference == null) {
        difference = "its record %d of %s is not this feed's".formatted(witness.sequence(), table);
      }
    }
  }

  private ActionRequiredException anotherFeed(String evidence) {
    return new ActionRequiredException(
        String.format(
            "The archive at %s belongs to another feed: %s. Two feeds cannot share one"
                + " archive.location, and a feed that was started again with new topics needs a new"
                + " archive. Set archive.location to another location.",
            archive.location(), evidence));
  }
}
