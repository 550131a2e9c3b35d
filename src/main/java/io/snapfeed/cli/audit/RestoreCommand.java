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
    header = "Make any point of the log a real Iceberg table again.",
    description =
        "Needs only the log and the data files. First it checks that every file exists with its"
            + " logged size; if one does not, it writes nothing. It never changes the source.",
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
      description = "A new or empty folder for the table, on local disk or S3.")
  private @Nullable String to;

  @Option(
      names = "--copy-files",
      order = 21,
      description = "Copy the files, so that the table stands alone. Run it again to resume.")
  private boolean copyFiles;

  @Option(
      names = "--share-files",
      order = 22,
      description = "Leave the files where they are. This is the default without --register.")
  private boolean shareFiles;

  @Option(
      names = "--map-path",
      paramLabel = "OLD=NEW",
      order = 23,
      description =
          "Find the files of the folder OLD in NEW, such as a replica. If several match, each is"
              + " tried.")
  private List<String> mappings = new ArrayList<>();

  @Option(
      names = "--allow-missing",
      order = 24,
      description = "Restore what is left of the point, and mark the table as partial.")
  private boolean allowMissing;

  @Option(names = "--dry-run", order = 25, description = "Only check. It needs no --to.")
  private boolean dryRun;

  @Option(
      names = "--register",
      paramLabel = "NAME",
      order = 26,
      description = "Add the table to a catalog of the settings, under a name that is free.")
  private @Nullable String newName;

  @Option(
      names = "--duplicates",
      paramLabel = "all|once",
      order = 27,
      description = "How often to read a data file that is listed twice. Default: as queries did.")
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
      description = "Print JSON Lines: each missing file, and then the outcome.")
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
          "--register needs --copy-files or --share-files. Whoever purges a table that shares its"
              + " files, as with PyIceberg, may delete the source's.");
    } else if (threads < 1 || threads > MAX_THREADS) {
      throw new UsageException("--threads takes a number from 1 to " + MAX_THREADS + ".");
    }
    return new RestoreOptions(
        PathMap.parse(mappings), copyFiles, allowMissing, log.allowsBroken(), duplicates, threads);
  }
}
