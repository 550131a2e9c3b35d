package io.snapfeed.iceberg.tag;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.storage.MetadataLoad;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/** One table's tags. If another writer commits first, the request is tried on the new version. */
public record Tags(String table, TableOperations operations) {
  private static final int MAX_ATTEMPTS = 5;

  /** What {@link #create} does if the tag exists. */
  public enum IfExists {
    FAIL,
    REPLACE,
    KEEP
  }

  /** What was done. */
  public enum Action {
    CREATED,
    MOVED,
    DROPPED,
    UNCHANGED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A tag after a request.
   *
   * @param snapshotId where it points, or pointed before it was dropped
   * @param maxRefAgeMs null if the table's default applies
   */
  public record Outcome(
      String table,
      String tag,
      Action action,
      long snapshotId,
      long snapshotTimestampMs,
      @Nullable Long maxRefAgeMs) {}

  /** Given the table and the tag as it is, if it is, says how the tag should be. */
  private interface Request {
    @Nullable SnapshotRef decide(TableMetadata table, @Nullable SnapshotRef existing);
  }

  /** Refuses a name that no tag may have, whatever the table holds. */
  public static void checkName(String name) {
    if (name.isBlank()) {
      throw new UsageException("A tag's name cannot be empty.");
    } else if (name.strip().equalsIgnoreCase(SnapshotRef.MAIN_BRANCH)) {
      throw new UsageException(
          "Cannot use "
              + name
              + " as a tag's name: main is the name of every table's default branch. Choose another"
              + " name.");
    }
  }

  /** A tag that is replaced is made anew, and so does not keep its retention. */
  public Outcome create(
      String name, TagTarget target, Optional<Duration> retention, IfExists ifExists) {
    return apply(
        "create",
        name,
        (metadata, existing) -> {
          if (existing != null && ifExists == IfExists.FAIL) {
            throw new ActionRequiredException(
                "it exists, at snapshot "
                    + existing.snapshotId()
                    + ". Use `tag move`, --replace or --if-not-exists.");
          }
          return existing != null && ifExists == IfExists.KEEP
              ? existing
              : tag(target.in(metadata), retention.map(Duration::toMillis).orElse(null));
        });
  }

  /** Keeps the tag's retention unless one is given. */
  public Outcome move(String name, TagTarget target, Optional<Duration> retention) {
    return apply(
        "move",
        name,
        (metadata, existing) -> {
          Long kept = require(existing, name, metadata).maxRefAgeMs();
          return tag(target.in(metadata), retention.map(Duration::toMillis).orElse(kept));
        });
  }

  public Outcome drop(String name) {
    return apply(
        "drop",
        name,
        (metadata, existing) -> {
          require(existing, name, metadata);
          return null;
        });
  }

  private Outcome apply(String verb, String name, Request request) {
    checkName(name);
    String prefix = "Cannot " + verb + " the tag " + name + " of " + table + ": ";
    for (int attempt = 1; ; attempt++) {
      try {
        return attempt(name, request);
      } catch (CommitFailedException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw new RetryLaterException(
              prefix
                  + "other writers committed first, "
                  + MAX_ATTEMPTS
                  + " times in a row. Nothing was changed; try again.",
              e);
        }
      } catch (CommitStateUnknownException e) {
        throw new ActionRequiredException(
            prefix
                + "the catalog did not say whether the commit took effect. Look at the table's tags"
                + " before trying again. "
                + SnapfeedException.rootMessage(e),
            e);
      } catch (MetadataLoad.Abandoned e) {
        throw new ActionRequiredException(prefix + e.getMessage(), e);
      } catch (RuntimeException e) {
        String why = SnapfeedException.rootMessage(e);
        throw new ActionRequiredException(
            prefix
                + (e instanceof SnapfeedException
                    ? why
                    : why + ". Check that these credentials may write to the table."),
            e);
      }
    }
  }

  private Outcome attempt(String name, Request request) {
    TableMetadata base = MetadataLoad.withOneRetry(operations::refresh);
    SnapshotRef existing = base.ref(name);
    if (existing != null && existing.isBranch()) {
      throw new ActionRequiredException("that is the name of a branch. Choose another.");
    }
    SnapshotRef wanted = request.decide(base, existing);
    Action action =
        Objects.equals(wanted, existing)
            ? Action.UNCHANGED
            : wanted == null ? Action.DROPPED : existing == null ? Action.CREATED : Action.MOVED;
    if (action != Action.UNCHANGED) {
      TableMetadata.Builder next = TableMetadata.buildFrom(base);
      operations.commit(
          base, (wanted == null ? next.removeRef(name) : next.setRef(name, wanted)).build());
    }
    SnapshotRef tag = requireNonNullElse(wanted, existing);
    return new Outcome(
        table,
        name,
        action,
        tag.snapshotId(),
        base.snapshot(tag.snapshotId()).timestampMillis(),
        tag.maxRefAgeMs());
  }

  private static SnapshotRef tag(long snapshotId, @Nullable Long maxRefAgeMs) {
    return SnapshotRef.tagBuilder(snapshotId).maxRefAgeMs(maxRefAgeMs).build();
  }

  private static SnapshotRef require(
      @Nullable SnapshotRef existing, String name, TableMetadata table) {
    if (existing == null) {
      throw new ActionRequiredException(
          "there is no such tag."
              + table.refs().keySet().stream()
                  .filter(name::equalsIgnoreCase)
                  .findFirst()
                  .map(near -> " Names are case-sensitive: did you mean " + near + "?")
                  .orElse(""));
    }
    return existing;
  }
}
