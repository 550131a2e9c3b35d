package io.snapfeed.cli.audit;

import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.library.NewCatalogEntry;
import io.snapfeed.replay.Point;
import io.snapfeed.restore.CheckedPoint;
import io.snapfeed.restore.Destination;
import io.snapfeed.restore.Duplicates;
import io.snapfeed.restore.PathMap;
import io.snapfeed.restore.RestoreOptions;
import io.snapfeed.restore.Restorer;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.audit.RestoreWiring;
import io.snapfeed.service.settings.TableArgument;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    header = "Write a past state of a table as a new Iceberg table.",
    description =
        "Needs only the feed's log and the data files. The command first checks that every file"
            + " exists and has the size that the log gives. If a file fails this check, nothing is"
            + " written. The source table is never changed.",
    footer = {
      "snapfeed restore lake.shop.orders --at 2026-03-31T23:59:59 --to s3://audit/orders-q1",
      "snapfeed restore lake.shop.orders --snapshot 6512397028491 --to ./evidence --copy-files"
          + " --register lake.audit.orders_q1",
      "snapfeed restore lake.shop.orders --ref q1-close --map-path s3://lake=s3://replica --dry-run"
    })
public final class RestoreCommand implements Runnable {
  private static final int MAX_THREADS = 256;

  @Parameters(paramLabel = "TABLE", description = ReplayCommand.TABLE)
  private String table = "";

  @Option(
      names = "--to",
      paramLabel = "LOCATION",
      order = 20,
      description = "Where to write the new table: a new or empty folder, on local disk or S3.")
  private @Nullable String to;

  @Option(
      names = "--copy-files",
      order = 21,
      description =
          "Copy the files, so that the new table does not depend on the source. To resume an"
              + " interrupted copy, run the command again.")
  private boolean copyFiles;

  @Option(
      names = "--share-files",
      order = 22,
      description =
          "Copy no files: the new table refers to the source's files. This is the default without"
              + " --register.")
  private boolean shareFiles;

  @Option(
      names = "--map-path",
      paramLabel = "OLD=NEW",
      order = 23,
      description =
          "Look in the folder NEW, such as a replica, for the files that were in the folder OLD. If"
              + " several --map-path options match a file, each is tried.")
  private List<String> mappings = new ArrayList<>();

  @Option(
      names = "--allow-missing",
      order = 24,
      description = "Restore the table even if some files are missing, and mark it as partial.")
  private boolean allowMissing;

  @Option(
      names = "--dry-run",
      order = 25,
      description = "Check the files and write nothing. --to is then not needed.")
  private boolean dryRun;

  @Option(
      names = "--register",
      paramLabel = "NAME",
      order = 26,
      description =
          "Add the new table under this name to a catalog that the settings define. The name must"
              + " not be in use.")
  private @Nullable String newName;

  @Option(
      names = "--duplicates",
      paramLabel = "all|once",
      order = 27,
      description =
          "How often the new table reads a data file that the source lists more than once: all"
              + " times, or once. Default: as queries on the source did.")
  private @Nullable Duplicates duplicates;

  @Option(
      names = "--threads",
      paramLabel = "N",
      order = 28,
      description = "How many files to check or copy at once. Default: ${DEFAULT-VALUE}.")
  private int threads = RestoreOptions.USUAL_THREADS;

  @Option(
      names = "--json",
      order = 30,
      description = "Print JSON Lines: one line for each missing file, and then the outcome.")
  private boolean json;

  @Mixin private AnyPointOptions points;
  @Mixin private HistoryOptions log;

  @Override
  public void run() {
    Point point = points.point();
    RestoreOptions options = options();
    String name = TableArgument.name(table);
    try (LogSources sources = log.open();
        Restorer restorer =
            RestoreWiring.restorer(
                sources.settings(), name, options, Clock.systemUTC(), new FileProgress())) {
      Optional<NewCatalogEntry> entry =
          Optional.ofNullable(newName)
              .map(wanted -> RestoreWiring.catalogEntry(sources.settings(), wanted));
      Optional<Destination> destination = Optional.ofNullable(to).map(restorer::destination);
      CheckedPoint checked = restorer.check(log.history(sources, table), point, destination);

      RestoreReport report = new RestoreReport(name, point, checked, json);
      report.checked(sources.notes(checked.position().notes()));
      if (!checked.missing().isEmpty() && !allowMissing) {
        throw report.notWhole(restorer.nearestWhole(checked));
      } else if (dryRun) {
        report.nothingWritten(checked.lost());
      } else {
        report.restored(
            restorer.write(checked, destination.orElseThrow(), entry), copyFiles, newName);
      }
    }
  }

  private RestoreOptions options() {
    if (to == null ? !dryRun : to.isBlank()) {
      throw new UsageException("Give --to, a new or empty folder for the table, or --dry-run.");
    } else if (copyFiles && shareFiles) {
      throw new UsageException("Give --copy-files or --share-files, not both.");
    } else if (newName != null && !copyFiles && !shareFiles) {
      throw new UsageException(
          "--register needs --copy-files or --share-files. --copy-files is safer: if the new table"
              + " shares its files, purging it (with PyIceberg, for example) may delete the"
              + " source's files.");
    } else if (threads < 1 || threads > MAX_THREADS) {
      throw new UsageException("--threads takes a number from 1 to " + MAX_THREADS + ".");
    }
    return new RestoreOptions(
        PathMap.parse(mappings), copyFiles, allowMissing, log.allowsBroken(), duplicates, threads);
  }
}
