package io.snapfeed.service.audit;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Ref;
import io.snapfeed.iceberg.catalog.library.LibraryFailedException;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.catalog.library.TableListing;
import io.snapfeed.replay.ListingCheck;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares what the log says of main with a fresh listing of the table itself. */
public record TableComparison(LogSources sources, Duration maxLag, Clock clock) {
  /** How it came out, in a word and, unless all is as expected, a sentence. */
  public record Outcome(Result result, @Nullable String detail) {}

  public enum Result {
    SAME,
    DIFFERS,
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether the settings name the table's catalog, or a location that holds it. */
  static boolean isAtHand(String table, Settings settings) {
    return TableSettings.catalogOf(table, settings).isPresent()
        || settings.get(TableSettings.LOCATIONS).stream()
            .anyMatch(location -> (table + "/").startsWith(TableArgument.name(location) + "/"));
  }

  /** The log is read before the table, so that the table is never the one behind. */
  Outcome compare(String table) {
    try (LibraryTables tables = TableSources.library(sources.settings())) {
      ReplayedTable state =
          new TableHistory(sources.log(table), new AnyFormatDecoder())
              .stateAt(new Point.Latest(Ref.MAIN));
      return compare(table, state, tables);
    } catch (NoAnswerException e) {
      return new Outcome(Result.SKIPPED, e.getMessage());
    } catch (UsageException e) {
      throw e;
    } catch (SnapfeedException e) {
      return new Outcome(
          Result.DIFFERS, scrub("cannot be compared with the table. " + e.getMessage()));
    }
  }

  /**
   * Where the library fails, the feed's own readers tell a table that the library merely refuses
   * from one that differs or is damaged.
   */
  private Outcome compare(String table, ReplayedTable state, LibraryTables tables) {
    String lastSeen = state.position().metadataLocation();
    try {
      return compare(state, tables.listing(table, lastSeen));
    } catch (LibraryFailedException e) {
      Outcome own = compare(state, tables.ownListing(table, lastSeen));
      return own.result() == Result.DIFFERS
          ? own
          : new Outcome(
              Result.SKIPPED,
              scrub(
                  "no independent comparison was made. "
                      + e.getMessage()
                      + " The feed itself reads the table, and finds no difference."));
    }
  }

  private String scrub(String text) {
    return sources.settings().secrets().scrub(text);
  }

  private Outcome compare(ReplayedTable state, TableListing table) {
    Long snapshotId = state.position().snapshotId();
    if (!table.is(state.position().tableUuid())) {
      return new Outcome(
          Result.DIFFERS, "the name now belongs to another table than the last table in the log.");
    } else if (snapshotId != null && !table.has(snapshotId)) {
      return new Outcome(
          Result.DIFFERS,
          "the log ends at snapshot "
              + snapshotId
              + ", which the table does not have. The log is far behind, or is not this table's.");
    }
    ListingCheck check = new ListingCheck(state);
    if (snapshotId != null) {
      table.list(snapshotId, check);
    }
    Optional<Instant> left = table.main().leftAt(snapshotId);
    if (check.difference().isPresent()) {
      return new Outcome(
          Result.DIFFERS,
          "the log and the table differ at snapshot %s. %s"
              .formatted(snapshotId, check.difference().get()));
    } else if (left.isEmpty()) {
      return new Outcome(Result.SAME, null);
    }
    String behind =
        "the log agrees with the table as far as it goes, but lacks the changes since "
            + left.get()
            + ".";
    return left.get().plus(maxLag).isBefore(clock.instant())
        ? new Outcome(
            Result.DIFFERS,
            behind
                + " The feed is stopped or behind, or the log was cut. To accept a longer delay,"
                + " raise --max-lag.")
        : new Outcome(Result.SAME, behind);
  }
}
