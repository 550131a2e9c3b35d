package io.snapfeed.service.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.service.SettingsCheck;
import io.snapfeed.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EffectiveSettingsTest {
  @TempDir Path folder;

  @Test
  void eachSettingNamesThePlaceThatWon() throws IOException {
    Settings settings =
        AllSettings.load(
            Map.of(),
            yaml("poll:\n  interval: 2s\nworkers: 2\nshards: 2\nstart:\nalert.late.max-age: 1h\n"),
            Map.of("SNAPFEED_WORKERS", "3", "SNAPFEED_SHARDS", "3"),
            Map.of("shards", "4"));

    assertThat(lines(settings))
        .startsWith(
            "alert.late.max-age=1h s.yaml line 6",
            "poll.interval=2s s.yaml line 2",
            "shards=4 --set",
            "workers=3 environment variable SNAPFEED_WORKERS")
        .contains("start=current default", "alert.late.tables=* default")
        .noneMatch(line -> line.contains("NAME"));
  }

  @Test
  void aPastedKeyIsShownAsItIsReadAndAsItWasWritten() throws IOException {
    String pasted =
        """
        spark.sql.catalog.a.uri: https://a.example.com
        catalog:
          b:
            type: sql
            uri: postgresql+psycopg2://feed:pw@db/lake
            s3.region: eu-west-1
        """;

    assertThat(lines(load(pasted)))
        .contains(
            "catalog.a.uri=https://a.example.com s.yaml line 1 as spark.sql.catalog.a.uri",
            "catalog.b.type=jdbc s.yaml line 4",
            "catalog.b.uri=jdbc:postgresql://db/lake s.yaml line 5",
            "catalog.b.jdbc.user=feed s.yaml line 5 as catalog.b.uri",
            "catalog.b.jdbc.password=[redacted] s.yaml line 5 as catalog.b.uri",
            "catalog.b.client.region=eu-west-1 s.yaml line 6 as catalog.b.s3.region");
  }

  /** The secret is too short to be found by its text alone. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          registry.password                  | Zq9                         | [redacted]
          rows.columns.mask-secret           | Zq9                         | [redacted]
          archive.s3.secret-access-key       | Zq9                         | [redacted]
          catalog.a.credential               | id:Zq9                      | [redacted]
          catalog.a.hadoop.fs.s3a.access.key | Zq9                         | [redacted]
          catalog.a.header.X-Team            | Zq9                         | [redacted]
          catalog.a.pin                      | Zq9                         | [redacted]
          storage.adls.sas-token.account     | Zq9                         | [redacted]
          storage.gcs.decryption-key         | Zq9                         | [redacted]
          kafka.sasl.jaas.config             | M required password="Zq9";  | [redacted]
          webhook.a.url                      | https://h/Zq9               | [redacted]
          webhook.a.header.X-Team            | Zq9                         | [redacted]
          webhook.a.auth.body                | code=Zq9                    | [redacted]
          catalog.a.uri                      | https://u:Zq9@h/x           | https://u:[redacted]@h/x
          catalog.a.uri                      | https://Zq9@h/x             | https://[redacted]@h/x
          catalog.a.uri                      | https://h/x?code=Zq9        | https://h/x?code=[redacted]
          catalog.a.uri                      | jdbc:x://h;password=Zq9;a=b | jdbc:x://h;password=[redacted];a=b
          catalog.a.token                    | Zq9${env:VALUE}             | [redacted]
          catalog.a.token                    | ${env:VALUE}                | ${env:VALUE}
          catalog.a.s3.region                | ${env:VALUE}                | ${env:VALUE}
          catalog.a.uri                      | ${env:URI}                  | ${env:URI}
          storage.s3.endpoint                | https://${env:VALUE}/x      | https://${env:VALUE}/x
          """)
  void noSecretIsShown(String key, String value, String shown) {
    Settings settings =
        AllSettings.load(
            Map.of(),
            null,
            Map.of("VALUE", "Zq9", "URI", "postgresql://Zq9:Zq9@Zq9/lake"),
            Map.of(key, value, "redact.keys", "none", "redact.extra-keys", "*.pin"));

    assertThat(lines(settings))
        .contains(key + "=" + shown + " --set")
        .noneMatch(line -> line.contains("Zq9"));
  }

  @Test
  void aSectionWhoseKeysAreAllCommentedOutIsEmpty() throws IOException {
    String sections =
        """
        broker:
          # port: 1
        catalog:
          old:
            # uri: https://old.example.com
        kafka:
        topic:
          config:
        rows:
          columns:
        http:
          reader:
            team:
        webhook:
          jobs:
            auth:
            header:
        spark:
          sql:
        """;

    assertThat(load(sections).written()).isEmpty();
    assertThatThrownBy(() -> load("brokr:\n"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("Unknown setting brokr");
  }

  @Test
  void anEmptyValueStillReachesALibraryAndAnEmptyTypeIsImplied() throws IOException {
    Settings settings =
        load(
            """
            kafka:
              sasl:
              ssl.endpoint.identification.algorithm:
            catalog.a:
              type:
              uri: https://a.example.com
              s3:
            """);

    SettingsCheck.run(settings);
    assertThat(TableSettings.catalogs(settings).get(0).type()).isEqualTo("rest");
    assertThat(KafkaSettings.access(settings).properties())
        .containsEntry("ssl.endpoint.identification.algorithm", "");
  }

  private Settings load(String text) throws IOException {
    return AllSettings.load(Map.of(), yaml(text), Map.of(), Map.of());
  }

  private Path yaml(String text) throws IOException {
    return Files.writeString(folder.resolve("s.yaml"), text);
  }

  private List<String> lines(Settings settings) {
    return EffectiveSettings.of(settings).stream()
        .map(
            entry ->
                "%s=%s %s%s"
                    .formatted(
                        entry.key(),
                        entry.value(),
                        entry.origin().toString().replace(folder + "/", ""),
                        entry.writtenAs() == null ? "" : " as " + entry.writtenAs()))
        .toList();
  }
}
