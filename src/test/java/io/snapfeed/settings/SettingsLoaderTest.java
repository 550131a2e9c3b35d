package io.snapfeed.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsLoaderTest {
  private static final Setting<Duration> INTERVAL =
      new Setting<>("poll.interval", "5s", Values::positiveDuration, "");
  private static final Setting<Duration> MAX_AGE =
      new Setting<>("baseline.max-age", "7d", Values::duration, "");
  private static final Setting<List<String>> TABLES =
      new Setting<>("tables", "*", Values::list, "");
  private static final Setting<Long> SIZE =
      new Setting<>("part.size", "1KiB", Values.size(1, 1 << 22), "");
  private static final Setting<String> CATALOGS = Setting.family("catalog.", "");
  private static final List<Setting<?>> ALL = List.of(INTERVAL, MAX_AGE, TABLES, SIZE, CATALOGS);

  @TempDir Path folder;

  @Test
  void flagsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("s.properties"),
            "poll.interval=1s\nbaseline.max-age=1d\npart.size=2 MB\n");
    Settings settings =
        SettingsLoader.load(
            ALL,
            Map.of(),
            file,
            Map.of(
                "SNAPFEED_POLL_INTERVAL",
                "2s",
                "SNAPFEED_BASELINE_MAX_AGE",
                "2d",
                "SNAPFEED_CATALOG_MY___LAKE_S3_PATH__STYLE__ACCESS",
                "true",
                "SNAPFEED_PORT",
                "tcp://10.0.0.1:80"),
            Map.of("poll.interval", "3s"));

    assertThat(settings.get(INTERVAL)).hasSeconds(3);
    assertThat(settings.get(MAX_AGE)).hasDays(2);
    assertThat(settings.get(SIZE)).isEqualTo(2_000_000);
    assertThat(settings.family(CATALOGS)).isEqualTo(Map.of("my_lake.s3.path-style-access", "true"));
  }

  static Stream<Map.Entry<String, byte[]>> savedFiles() {
    String properties = "poll.interval=1s\ntables=a.b.*,a.`c,d`.e\ncatalog.a.token=007\n";
    String yaml =
        "poll:\n  interval: 1s\ntables:\n  - a.b.*\n  - a.`c,d`.e\ncatalog.a:\n  token: 007\n";
    return Stream.of(
        Map.entry("s.properties", ("\uFEFF" + properties.replace("\n", "  \r\n")).getBytes(UTF_8)),
        Map.entry("s.properties", ("\uFEFF" + properties).getBytes(StandardCharsets.UTF_16LE)),
        Map.entry(
            "s.conf",
            "poll.interval = \"PT1S\"\ntables: ['a.b.*', \"a.`c,d`.e\"]\nspark.sql.catalog.a org.apache.iceberg.spark.SparkCatalog\nspark.sql.catalog.a.token '007'"
                .getBytes(UTF_8)),
        Map.entry("s.properties", properties.replace("1s", "1000 MS").getBytes(UTF_8)),
        Map.entry("s.yaml", yaml.getBytes(UTF_8)),
        Map.entry("S.YML", ("\uFEFF---\n" + yaml.replace("\n", " \r\n")).getBytes(UTF_8)));
  }

  @ParameterizedTest
  @MethodSource("savedFiles")
  void filesAsPeopleSaveThemMeanTheSame(Map.Entry<String, byte[]> saved) throws IOException {
    Settings settings =
        SettingsLoader.load(
            ALL,
            Map.of(),
            Files.write(folder.resolve(saved.getKey()), saved.getValue()),
            Map.of(),
            Map.of());

    assertThat(settings.get(INTERVAL)).hasSeconds(1);
    assertThat(settings.get(TABLES)).containsExactly("a.b.*", "a.`c,d`.e");
    assertThat(settings.family(CATALOGS)).isEqualTo(Map.of("a.token", "007"));
  }

  @ParameterizedTest
  @CsvSource({"s.properties, windows-1251, tables=склад.*", "s.yaml, ISO-8859-1, 'tables: größe'"})
  void aFileInAnEncodingThatCannotBeToldIsRefused(String name, Charset charset, String text)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), text, charset);

    assertThatThrownBy(() -> SettingsLoader.load(ALL, Map.of(), file, Map.of(), Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(file.toString(), "Save it as UTF-8");
    assertThatThrownBy(() -> load(Map.of("catalog.a.token", "${file:" + file + "}")))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(file.toString(), "Save it as UTF-8")
        .hasMessageNotContaining("tables");
  }

  @ParameterizedTest
  @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
  void aSecretKeepsItsLettersInEveryUnicodeEncoding(Charset charset, boolean marked)
      throws IOException {
    Path file =
        Files.writeString(folder.resolve("token"), (marked ? "\uFEFF" : "") + "склад\r\n", charset);

    assertThat(load(Map.of("catalog.a.token", "${file:" + file + "}")).family(CATALOGS))
        .containsEntry("a.token", "склад");
  }

  @Test
  void everyMistakeIsReportedAtOnceWithTheNearestSpelling() {
    assertThatThrownBy(
            () ->
                load(
                    Map.of(
                        "pol.intervall",
                        "1s",
                        "catalogs.a.uri",
                        "x",
                        "part.size",
                        "9GiB",
                        "baseline.max-age",
                        "7",
                        "tables",
                        "${env:NOPE}")))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(
            "5 problems",
            "Did you mean poll.interval?",
            "Did you mean catalog.a.uri?",
            "part.size=9GiB",
            "with its unit",
            "NOPE}, which is not set");
  }

  @Test
  void secretsComeFromTheEnvironmentOrAFileAndAreScrubbedFromText() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "id:from-$file\n");
    Settings settings =
        SettingsLoader.load(
            ALL,
            Map.of(),
            null,
            Map.of("PASSWORD", "from-env"),
            Map.of(
                "iceberg.catalog.credential",
                "${file:" + secret + "}",
                "catalog.b.uri",
                "jdbc:postgresql://db/x?password=${env:PASSWORD}"));

    assertThat(settings.family(CATALOGS)).containsEntry("iceberg.credential", "id:from-$file");
    assertThat(
            settings
                .secrets()
                .scrub("refused from-$file at jdbc:postgresql://db/x?password=from-env"))
        .isEqualTo("refused [redacted] at jdbc:postgresql://db/x?password=[redacted]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          s.properties | tables=a.b.* # ours                     | a comment on a line of its own
          s.properties | catalog.a.token=${TOKEN}                | Write ${env:TOKEN}
          s.properties | hunter2hunter2hunter2hunter2hunter2+/== | give it as ${file:PATH}
          s.yaml       | {catalog.a.token: &t hunter2, catalog.b.token: *t} | is an alias
          s.properties | catalog.a.token=“hunter2”               | line 1 is in curly quotes
          """)
  void whatWouldBeMisreadIsRefusedWithTheRemedy(String name, String line, String remedy)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), line);

    assertThatThrownBy(() -> SettingsLoader.load(ALL, Map.of(), file, Map.of(), Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(remedy)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          s.yaml       | catalog.a.token:~hunter2
          s.yaml       | catalog.a.token~: hunter2
          s.yaml       | ~~catalog.a.token: hunter2
          s.yaml       | catalog.a.token: hunter2~# ours
          s.yaml       | tables: [a.b,~a.c]
          s.yaml       | ~
          s.properties | catalog.a.token~= hunter2
          s.properties | catalog.a.token=~hunter2
          s.properties | catalog.a.token="hunter2"~
          s.properties | spark.sql.catalog.a.token~hunter2
          s.properties | catalog.a.to~ken=hunter2
          s.properties | ~# ours
          """)
  void anInvisibleCharacterIsNamedWithItsLineAndTheRemedy(String name, String line) {
    Map.of(
            "\u00A0", "U+00A0 (no-break space)",
            "\u200B", "U+200B (zero width space)",
            "\u3000", "U+3000 (ideographic space)")
        .forEach(
            (character, named) ->
                assertThatThrownBy(
                        () ->
                            loadFile(
                                name,
                                "poll.interval: 1s\n"
                                    + line.replace("~", character)
                                    + "\npart.size: 9\n"))
                    .isInstanceOf(UsageException.class)
                    .hasMessageContainingAll(name, "line 2 ", named, "type a plain space")
                    .hasMessageNotContaining("hunter2"));
  }

  @Test
  void aValueThatFailsForAnInvisibleCharacterSaysSo() {
    assertThatThrownBy(() -> load(Map.of("poll.interval", "5\u00A0s")))
        .hasMessageContainingAll("poll.interval", "U+00A0 (no-break space)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s.yaml", "s.properties"})
  void commentsQuotesAndTheMiddleOfAValueMayHoldAnyCharacter(String name) throws IOException {
    String text = "#~ours~\ncatalog.a.token: \"~x~\"\ncatalog.a.warehouse: /my~lake\n";

    assertThat(loadFile(name, text.replace('~', '\u00A0')).family(CATALOGS))
        .isEqualTo(Map.of("a.token", "\u00A0x\u00A0", "a.warehouse", "/my\u00A0lake"));
  }

  @Test
  void commentsAndContinuedLinesCountForALinesNumber() throws IOException {
    Settings settings =
        loadFile(
            "s.properties",
            """
            # not continued \\
            tables=a,\\\r
              b

            catalog.a.dir=C:\\\\
            part.size=1
            part.size=2
            """);

    assertThat(settings.written().values())
        .map(setting -> setting.origin().line() + " " + setting.value())
        .containsExactlyInAnyOrder("2 a,b", "5 C:\\", "7 2");
  }

  @Test
  void aSecretsFileMayHaveAByteOrderMark() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "\uFEFFabc\r\n");

    assertThat(load(Map.of("catalog.a.token", "${file:" + secret + "}")).family(CATALOGS))
        .containsEntry("a.token", "abc");
  }

  @Test
  void secretsAreScrubbedWhenShortUnescapedOrUnderAKeyOfTheUsersChoice() {
    Settings settings =
        load(
            Map.of(
                "catalog.a.uri",
                "postgresql://u:p%40ssw@db/x",
                "catalog.b.uri",
                "jdbc:x://db?password=ab",
                "catalog.c.header.X-Pin",
                "123456"));

    assertThat(
            settings
                .hiding(key -> key.endsWith("Pin"))
                .secrets()
                .scrub("p@ssw, 123456, jdbc:x://db?password=ab, about"))
        .isEqualTo("[redacted], [redacted], jdbc:x://db?password=[redacted], about");
  }

  @Test
  void brokenYamlIsLocatedWithoutQuotingIt() throws IOException {
    Path file =
        Files.writeString(folder.resolve("s.yaml"), "tables: a\ncatalog.a.token: [hunter2\n");
    assertThatThrownBy(() -> SettingsLoader.load(ALL, Map.of(), file, Map.of(), Map.of()))
        .hasMessageContaining("near line")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-31 21:59:00",
        "2026-03-31T21:59Z",
        "2026-03-31T23:59:00+02:00",
        "2026-03-31 23:59:00 +0200",
        "2026-03-31 23:59 Europe/Berlin",
        "1774994340000",
        "3d ago"
      })
  void timesHaveManySpellings(String text) {
    assertThat(
            Values.instant(
                text, Clock.fixed(Instant.parse("2026-04-03T21:59:00Z"), ZoneOffset.UTC)))
        .isEqualTo("2026-03-31T21:59:00Z");
  }

  private Settings loadFile(String name, String text) throws IOException {
    Path file = Files.writeString(folder.resolve(name), text);
    return SettingsLoader.load(ALL, Map.of(), file, Map.of(), Map.of());
  }

  private static Settings load(Map<String, String> flags) {
    return SettingsLoader.load(ALL, Map.of(), null, Map.of(), flags);
  }
}
