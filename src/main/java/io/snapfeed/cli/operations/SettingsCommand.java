package io.snapfeed.cli.operations;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "settings", header = "List every setting with its default.")
public final class SettingsCommand implements Runnable {
  @Option(names = "--markdown", description = "Print the table that docs/settings.md holds.")
  private boolean markdown;

  @Override
  public void run() {
    (markdown ? markdownTable() : plainList()).forEach(Terminal::line);
    Terminal.flush();
  }

  static List<String> markdownTable() {
    List<String> lines = new ArrayList<>(List.of("| Key | Default | Meaning |", "|---|---|---|"));
    for (Setting<?> setting : AllSettings.DECLARED) {
      String fallback =
          requireNonNullElse(setting.defaultText(), "").isEmpty()
              ? ""
              : "`" + setting.defaultText() + "`";
      lines.add(
          Stream.of("`" + setting.key() + "`", fallback, setting.description())
              .map(cell -> cell.replace("|", "\\|"))
              .collect(Collectors.joining(" | ", "| ", " |")));
    }
    return lines;
  }

  private static List<String> plainList() {
    List<String> lines = new ArrayList<>();
    for (Setting<?> setting : AllSettings.DECLARED) {
      lines.add(
          setting.key() + (setting.defaultText() == null ? "" : " = " + setting.defaultText()));
      lines.add("    " + setting.description());
    }
    return lines;
  }
}
