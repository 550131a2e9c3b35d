package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.service.settings.EffectiveSettings.Entry;
import io.snapfeed.settings.SettingOrigin;
import java.util.List;
import java.util.Locale;

/** The settings in effect as lines of text or of JSON. */
final class SettingLines {
  /** A longer setting pushes only its own origin to the right. */
  private static final int MAX_ALIGNED_WIDTH = 64;

  private SettingLines() {}

  static List<String> text(List<Entry> entries) {
    int width =
        entries.stream()
            .mapToInt(entry -> assignment(entry).length())
            .filter(length -> length <= MAX_ALIGNED_WIDTH)
            .max()
            .orElse(1);
    return entries.stream()
        .map(
            entry ->
                ("%-" + width + "s  (%s%s)")
                    .formatted(
                        assignment(entry),
                        entry.origin(),
                        entry.writtenAs() == null ? "" : ", written as " + entry.writtenAs()))
        .toList();
  }

  static String json(Entry entry) {
    SettingOrigin origin = entry.origin();
    return Json.MAPPER
        .createObjectNode()
        .put("key", entry.key())
        .put("value", entry.value())
        .put("source", origin.kind().name().toLowerCase(Locale.ROOT))
        .put("file", origin.kind() == SettingOrigin.Kind.FILE ? origin.name() : null)
        .put("line", origin.line())
        .put("variable", origin.kind() == SettingOrigin.Kind.ENVIRONMENT ? origin.name() : null)
        .put("written_as", entry.writtenAs())
        .toString();
  }

  private static String assignment(Entry entry) {
    return Terminal.printable(entry.key() + " = " + entry.value());
  }
}
