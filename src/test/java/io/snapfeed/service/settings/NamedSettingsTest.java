package io.snapfeed.service.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.service.Service;
import io.snapfeed.settings.Settings;
import io.snapfeed.triggers.webhook.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings of webhooks, alerts and routes, as users write them. */
class NamedSettingsTest {
  private static final String URL = "https://hooks.example.com/services/hidden";

  @Test
  void variablesAndYamlGiveTheSameWebhook(@TempDir Path folder) throws IOException {
    Path yaml =
        Files.writeString(
            folder.resolve("settings.yaml"),
            """
            webhook:
              night-jobs:
                url: %s
                on: [data, drop]
                min-interval: 5m
                header:
                  x-team: shop
            """
                .formatted(URL));
    Map<String, String> variables =
        Map.of(
            "SNAPFEED_WEBHOOK_NIGHT__JOBS_URL", URL,
            "SNAPFEED_WEBHOOK_NIGHT__JOBS_ON", "DATA, drop",
            "SNAPFEED_WEBHOOK_NIGHT__JOBS_MIN_INTERVAL", "5m",
            "SNAPFEED_WEBHOOK_NIGHT__JOBS_HEADER_X__TEAM", "shop");

    Settings settings = AllSettings.load(Map.of(), yaml, Map.of(), Map.of());

    assertThat(WebhookSettings.all(settings))
        .isEqualTo(WebhookSettings.all(AllSettings.load(Map.of(), null, variables, Map.of())))
        .singleElement()
        .returns("night-jobs", Webhook::name)
        .returns(Duration.ofMinutes(5), Webhook::minInterval)
        .returns(Map.of("x-team", "shop"), Webhook::headers);
    assertThat(settings.secrets().scrub("Posting to " + URL)).doesNotContain("hidden");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "webhook.jobs.tabels=*                         | Did you mean webhook.jobs.tables?",
        "webhook.jobs.headers.X-Key=hidden             | Did you mean webhook.jobs.header.X-Key?",
        "webhook.url=https://example.com/hidden        | Did you mean webhook.NAME.url?",
        "webhook.job.on=drop                           | no webhook.job.url",
        "webhook.a/b.url=https://example.com/hidden    | letters, digits, dashes and underscores",
        "webhook.jobs.url=example.com/hidden           | starts with https://",
        "webhook.jobs.url=file:///hidden               | starts with https://",
        "webhook.jobs.url=https://example.com/{{table}}/hidden | cannot hold a placeholder",
        "webhook.jobs.url=https://me:hidden@example.com | header Authorization",
        "webhook.jobs.on=commit                        | expected one of data, schema, drop, gap,"
            + " alert",
        "webhook.jobs.secret=hidden-in-plain-text      | openssl rand",
        "webhook.jobs.auth.body=key=hidden             | needs webhook.jobs.auth.url",
        "webhook.jobs.header.Webhook-Id=hidden         | sets that header itself",
        "webhook.jobs.header.X-Key=hiddén              | one line of ASCII",
        "webhook.jobs.tables=shop.*                    | as in lake.shop.*",
        "webhook.jobs.secret=                          | calls that are not signed",
        "webhook.jobs.body={\"key\": hidden-key}         | expected JSON",
        "webhook.other.auth.url=https://example.com;webhook.other.auth.body={\"password\":"
            + " \"hid\"den\"} | not valid JSON",
        "http.token=operator1;http.reader.shop.token=hidden-one;http.reader.shop.tables=shop.* | as"
            + " in lake.shop.*",
        "triggers.enabled=false                        | they need the triggers",
        "alert.late.tables=lake.*                      | has no condition",
        "alert.loss.max-removed=20                     | such as 20% or 0.2",
        "alert.late.max-age=2                          | with its unit",
        "route.shop.tables=shop.*                      | as in lake.shop.*",
        "route.shop.table=lake.shop.*                  | Did you mean route.shop.tables?"
      })
  void aMistakeIsNamedWithItsRemedyAndWithoutSecrets(String line, String remedy) {
    Map<String, String> given =
        new HashMap<>(Map.of("catalog.lake.uri", "jdbc:sqlite::memory:", "webhook.jobs.url", URL));
    Stream.of(line.split(";"))
        .map(one -> one.split("=", 2))
        .forEach(pair -> given.put(pair[0], pair[1]));

    assertThatThrownBy(() -> Service.check(AllSettings.load(Map.of(), null, Map.of(), given)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(remedy)
        .hasMessageNotContaining("hidd");
  }
}
