package io.snapfeed.cli.operations;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.UsageException;
import io.snapfeed.service.SettingsCheck;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.EffectiveSettings;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "settings",
    header = "List every setting, or show the settings in effect.",
    description =
        "Without options, lists every setting with its default and its meaning. With --config,"
            + " --set, --effective or --json, shows the values that `run` would use and where each"
            + " value comes from. Secrets are hidden. Wrong settings are reported as `run` reports"
            + " them, but no catalog, storage or Kafka is contacted.",
    footer = {
      "snapfeed settings",
      "snapfeed settings --config snapfeed.properties",
      "snapfeed settings --config snapfeed.yaml --set poll.interval=5s --json"
    })
public final class SettingsCommand implements Runnable {
  @Option(
      names = "--effective",
      description =
          "Show the settings in effect even without --config or --set, such as those from"
              + " environment variables.")
  private boolean effective;

  @Option(names = "--json", description = "Print each setting in effect as a line of JSON.")
  private boolean json;

  @Option(
      names = "--markdown",
      description = "List every setting as the Markdown table of docs/settings.md.")
  private boolean markdown;

  @Mixin private SettingsOptions options;

  @Override
  public void run() {
    if (!effective && !json && !options.isUsed()) {
      (markdown ? markdownTable() : plainList()).forEach(Terminal::line);
      Terminal.flush();
    } else if (markdown) {
      throw new UsageException(
          "--markdown lists every setting with its default, and takes no other option. Leave it out"
              + " to see the settings in effect.");
    } else {
      showEffective(options.load());
    }
  }

  private void showEffective(Settings settings) {
    Terminal.hide(settings.secretsAndReferences());
    SettingsCheck.run(settings);
    List<EffectiveSettings.Entry> entries = EffectiveSettings.of(settings);
    if (json) {
      entries.forEach(entry -> Terminal.line(SettingLines.json(entry)));
    } else {
      SettingLines.text(entries).forEach(Terminal::line);
    }
    Terminal.flush();
    TableSources.warnings(settings).forEach(warning -> Terminal.note("Warning: " + warning));
    if (!TableSources.areNamed(settings)) {
      Terminal.note(
          "These settings name no catalog and no location, so `snapfeed run` needs a table folder"
              + " or a warehouse as an argument.");
    }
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
