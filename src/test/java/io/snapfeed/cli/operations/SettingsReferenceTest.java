package io.snapfeed.cli.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SettingsReferenceTest {
  @Test
  void theReferenceHoldsTheDeclarations() throws IOException {
    assertThat(Files.readString(Path.of("docs/settings.md")))
        .as("Replace the table in docs/settings.md with `./snapfeed settings --markdown`")
        .endsWith(String.join("\n", SettingsCommand.markdownTable()) + "\n");
  }

  @Test
  void everyKeyIsDeclaredOnceAndEveryDefaultParses() {
    assertThat(AllSettings.DECLARED).map(Setting::key).doesNotHaveDuplicates();
    assertThat(AllSettings.DECLARED)
        .filteredOn(setting -> setting.defaultText() != null)
        .allSatisfy(
            setting ->
                assertThat((Object) setting.parser().apply(setting.defaultText())).isNotNull());
  }
}
