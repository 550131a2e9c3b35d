package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.DurationArgument;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.options.TimeOptions;
import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.tag.TagTarget;
import io.snapfeed.iceberg.tag.Tags;
import io.snapfeed.replay.resolve.Refusals;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.Units;
import io.snapfeed.service.audit.CatalogNames;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tag",
    header = "Manage Iceberg tags, which keep a snapshot's data from expiring.",
    description =
        "This is the only command that changes an existing table. It needs the catalog's settings"
            + " and the right to commit. It does not need Kafka.",
    footer = {
      "snapfeed tag create lake.db.orders q1-close --at '2026-03-31 23:59:59' --retain 2555d"
          + " --config snapfeed.properties",
      "snapfeed tag drop lake.db.orders q1-close --config snapfeed.properties"
    },
    subcommands = {TagCommand.Create.class, TagCommand.Move.class, TagCommand.Drop.class})
public final class TagCommand {
  @Command(name = "create", header = "Tag the current snapshot, or an earlier one.")
  static final class Create implements Runnable {
    @Option(
        names = "--replace",
        order = 5,
        description = "If the tag exists, replace it. The tag then has the retention given here.")
    private boolean replace;

    @Option(
        names = "--if-not-exists",
        order = 6,
        description = "If the tag exists, leave it as it is.")
    private boolean keep;

    @Mixin private Subject subject;
    @Mixin private Placement placement;

    @Override
    public void run() {
      if (replace && keep) {
        throw new UsageException("Give --replace or --if-not-exists, not both.");
      }
      TagTarget target = placement.target();
      Optional<Duration> retention = placement.retention();
      Tags.IfExists ifExists =
          replace ? Tags.IfExists.REPLACE : keep ? Tags.IfExists.KEEP : Tags.IfExists.FAIL;
      subject.apply((tags, name) -> tags.create(name, target, retention, ifExists));
    }
  }

  @Command(
      name = "move",
      header =
          "Move a tag to another snapshot. The tag keeps its retention unless you give --retain.")
  static final class Move implements Runnable {
    @Mixin private Subject subject;
    @Mixin private Placement placement;

    @Override
    public void run() {
      TagTarget target = placement.target();
      Optional<Duration> retention = placement.retention();
      subject.apply((tags, name) -> tags.move(name, target, retention));
    }
  }

  @Command(name = "drop", header = "Remove a tag, so that its snapshot may expire.")
  static final class Drop implements Runnable {
    @Mixin private Subject subject;

    @Override
    public void run() {
      subject.apply(Tags::drop);
    }
  }

  /** Which snapshot a tag names, and for how long. */
  static final class Placement {
    @Option(
        names = "--snapshot",
        paramLabel = "ID",
        order = 1,
        description = "The id of the snapshot to tag. Default: the current snapshot.")
    private @Nullable Long snapshotId;

    @Option(
        names = "--at",
        paramLabel = "TIME",
        order = 2,
        description = "Tag the snapshot that was current at this time: " + TimeOptions.FORMS + ".")
    private @Nullable String time;

    @Option(
        names = "--retain",
        paramLabel = "DURATION",
        order = 3,
        description =
            "Let snapshot expiry remove the tag when its snapshot is this old, such as 365d."
                + " Default: the table's history.expire.max-ref-age-ms, or never.")
    private @Nullable String retention;

    @Mixin private TimeOptions times;

    TagTarget target() {
      if (time == null) {
        return snapshotId == null ? new TagTarget.Current() : new TagTarget.Id(snapshotId);
      } else if (snapshotId != null) {
        throw new UsageException("Give --snapshot or --at, not both.");
      }
      Instant instant = times.instant("--at", time);
      Terminal.note("--at is " + instant);
      return new TagTarget.Time(instant);
    }

    Optional<Duration> retention() {
      return Optional.ofNullable(retention)
          .map(text -> DurationArgument.parse("--retain", text, Values::positiveDuration));
    }
  }

  /** Which tag of which table. */
  static final class Subject {
    @Parameters(
        index = "0",
        paramLabel = "TABLE",
        description = "The table's full name, starting with the catalog's name.")
    private String table = "";

    @Parameters(index = "1", paramLabel = "NAME", description = "The tag's name. Case matters.")
    private String name = "";

    @Option(names = "--json", order = 30, description = "Print the outcome as one line of JSON.")
    private boolean json;

    @Mixin private SettingsOptions options;

    void apply(BiFunction<Tags, String, Tags.Outcome> request) {
      Tags.checkName(name);
      String full = TableArgument.name(table);
      if (TableName.parse(full).isEmpty()) {
        throw new UsageException(
            "Cannot tag "
                + full
                + ": only a catalog can commit to a table safely. Give the table's name, such as"
                + " lake.db.orders, and its catalog's settings.");
      }
      Settings settings = options.load();
      try (LibraryTables tables = TableSources.library(settings)) {
        report(request.apply(new Tags(full, tables.operations(full)), name));
      } catch (ActionRequiredException e) {
        List<String> near =
            e.getCause() instanceof NoSuchTableException
                ? CatalogNames.near(full, settings)
                : List.of();
        if (near.isEmpty()) {
          throw e;
        }
        throw new ActionRequiredException(
            "There is no table " + full + ". " + Refusals.advice(near), e);
      }
    }

    private void report(Tags.Outcome outcome) {
      Long age = outcome.maxRefAgeMs();
      if (json) {
        Terminal.line(Json.write(outcome));
      } else {
        Terminal.line(
            "Tag %s of %s %s: snapshot %d of %s%s"
                .formatted(
                    outcome.tag(),
                    outcome.table(),
                    outcome.action(),
                    outcome.snapshotId(),
                    Field.time(outcome.snapshotTimestampMs()),
                    age == null ? "" : ", retention " + Units.exactly(age)));
      }
      Terminal.flush();
      if (outcome.action() != Tags.Action.DROPPED
          && age != null
          && System.currentTimeMillis() - outcome.snapshotTimestampMs() > age) {
        Terminal.note(
            "Warning: Iceberg counts a tag's retention from its snapshot's time, so the next expiry"
                + " will remove this tag. Move it with a longer --retain.");
      }
    }
  }
}
