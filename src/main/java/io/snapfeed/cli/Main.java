package io.snapfeed.cli;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.audit.ArchiveCommand;
import io.snapfeed.cli.audit.DiffCommand;
import io.snapfeed.cli.audit.FileCommand;
import io.snapfeed.cli.audit.KeygenCommand;
import io.snapfeed.cli.audit.LogCommand;
import io.snapfeed.cli.audit.RefsCommand;
import io.snapfeed.cli.audit.ReplayCommand;
import io.snapfeed.cli.audit.RestoreCommand;
import io.snapfeed.cli.audit.TagCommand;
import io.snapfeed.cli.audit.VerifyCommand;
import io.snapfeed.cli.feed.BrokerCommand;
import io.snapfeed.cli.feed.ConsoleCommand;
import io.snapfeed.cli.feed.DemoCommand;
import io.snapfeed.cli.feed.RunCommand;
import io.snapfeed.cli.feed.ScanCommand;
import io.snapfeed.cli.feed.TailCommand;
import io.snapfeed.cli.operations.CheckCommand;
import io.snapfeed.cli.operations.ControlCommand;
import io.snapfeed.cli.operations.SettingsCommand;
import io.snapfeed.cli.operations.StatusCommand;
import io.snapfeed.cli.operations.WebhookCommand;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.cli.rows.ChangesCommand;
import io.snapfeed.cli.rows.RowsCommand;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code snapfeed} command. */
@Command(
    name = "snapfeed",
    description =
        "The change feed for Apache Iceberg tables. It publishes every commit to Kafka, exactly"
            + " once.",
    footer =
        "%nStart with `snapfeed demo`. Each command takes --help.%nThe exit status is 0 on success,"
            + " 1 if the command failed or found a difference, and 2 for wrong usage or wrong"
            + " settings.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    usageHelpAutoWidth = true,
    sortOptions = false,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          RunCommand.class,
          ScanCommand.class,
          TailCommand.class,
          ChangesCommand.class,
          BrokerCommand.class,
          ReplayCommand.class,
          RestoreCommand.class,
          LogCommand.class,
          RefsCommand.class,
          DiffCommand.class,
          FileCommand.class,
          VerifyCommand.class,
          ArchiveCommand.class,
          KeygenCommand.class,
          TagCommand.class,
          ConsoleCommand.class,
          RowsCommand.class,
          CheckCommand.class,
          StatusCommand.class,
          ControlCommand.Pause.class,
          ControlCommand.Resume.class,
          ControlCommand.Baseline.class,
          ControlCommand.Restate.class,
          WebhookCommand.class,
          SettingsCommand.class);

  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;

  private Main() {}

  public static void main(String[] args) {
    int status = FAILED;
    try {
      status = execute(args);
    } finally {
      Shutdown.finished();
    }
    System.exit(status);
  }

  static int execute(String... args) {
    Runnable awaitWarmUp = args.length > 0 && !args[0].startsWith("-") ? WarmUp.start() : () -> {};
    CommandLine commands = new CommandLine(new Main());
    neededFor(List.of(args)).forEach(commands::addSubcommand);

    layOutHelp(commands);
    CommandLine help = new CommandLine(new CommandLine.HelpCommand());
    help.getCommandSpec().usageMessage().hidden(true);
    commands.addSubcommand(help);
    return commands
        .setExecutionStrategy(
            parsed -> {
              awaitWarmUp.run();
              return new CommandLine.RunLast().execute(parsed);
            })
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
        .execute(args);
  }

  /** Building every command takes longer than most take to run. */
  private static List<Class<?>> neededFor(List<String> args) {
    if (args.equals(List.of("--version")) || args.equals(List.of("-V"))) {
      return List.of();
    }
    return COMMANDS.stream()
        .filter(command -> args.indexOf(command.getAnnotation(Command.class).name()) == 0)
        .findFirst()
        .<List<Class<?>>>map(List::of)
        .orElse(COMMANDS);
  }

  /** Gives each subcommand its own text, not its parent's. A footer holds examples. */
  private static void layOutHelp(CommandLine parent) {
    for (CommandLine command : parent.getSubcommands().values()) {
      Command own = command.getCommand().getClass().getAnnotation(Command.class);
      command
          .getCommandSpec()
          .usageMessage()
          .description(own.description().length == 0 ? "" : "%n" + own.description()[0] + "%n")
          .footerHeading(own.footer().length == 0 ? "" : "%nExamples:%n")
          .footer(Stream.of(own.footer()).map(example -> "  " + example).toArray(String[]::new));
      layOutHelp(command);
    }
  }

  private static int report(Exception failure) {
    Logger log = LoggerFactory.getLogger(Main.class);
    if (failure instanceof Terminal.ReaderGone) {
      return 0;
    } else if (failure instanceof SnapfeedException) {
      Terminal.note("snapfeed: " + failure.getMessage());
      log.debug("The command failed", failure);
    } else if (!Shutdown.isRequested()) {
      log.error("Unexpected failure; please report it", failure);
    }
    return failure instanceof UsageException ? WRONG_USAGE : FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "snapfeed "
            + requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(development)")
      };
    }
  }
}
