package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.HttpSettings;
import io.snapfeed.settings.Settings;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReaderSettingsTest {
  private static final String OPERATOR = "http.token=sesame-operator ";
  private static final String TOKEN = "http.reader.a.token=sesame-a ";
  private static final String TABLES = "http.reader.a.tables=lake.a.* ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        OPERATOR + TABLES + "| The reader a has no token. Set http.reader.a.token.",
        OPERATOR + TOKEN + "| The reader a has no tables. Name them in http.reader.a.tables",
        OPERATOR + TOKEN + "http.reader.a.tables=, | The reader a has no tables",
        TOKEN + TABLES + "| Cannot use http.reader.a without http.token",
        TOKEN + TABLES + "http.allow-anonymous=true | http.reader.a with http.allow-anonymous=true",
        TOKEN + TABLES + "http.token=sesame-a | http.reader.a.token is the same as http.token.",
        OPERATOR
            + TOKEN
            + TABLES
            + "http.reader.b.token=sesame-a http.reader.b.tables=* | http.reader.b.token is the"
            + " same as http.reader.a.token.",
        OPERATOR + TABLES + "http.reader.a.token=sesame | expected at least 8 ASCII characters"
      })
  void aMistakeIsExplainedWithoutQuotingAToken(String given, String message) {
    assertThatThrownBy(() -> HttpSettings.guard(settings(given)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("sesame");
  }

  @Test
  void aReaderMayComeFromTheEnvironmentAndItsTokenIsASecret() {
    Settings settings =
        AllSettings.load(
            Map.of(),
            null,
            Map.of(
                "SNAPFEED_HTTP_READER_SHOP_TOKEN", "sesame-shop",
                "SNAPFEED_HTTP_READER_SHOP_TABLES", "lake.shop.*,lake.web.clicks"),
            Map.of());

    assertThat(settings.secrets().scrub("sent sesame-shop")).isEqualTo("sent [redacted]");
    assertThat(HttpSettings.globs(settings))
        .containsExactly(
            Map.entry("http.reader.shop.tables", new Glob("lake.shop.*")),
            Map.entry("http.reader.shop.tables", new Glob("lake.web.clicks")));
  }

  private static Settings settings(String given) {
    return AllSettings.load(
        Map.of(),
        null,
        Map.of(),
        Stream.of(given.split(" ", -1))
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }
}
