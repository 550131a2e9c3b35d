package io.snapfeed.triggers.webhook;

import static io.snapfeed.testing.TestReceiver.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.WebhookSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestReceiver;
import io.snapfeed.testing.TestReceiver.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One webhook's requests against a real HTTP server that behaves well and badly. */
class ReceiverIT {
  private static final Notice NOTICE = Samples.trigger(0);

  @TempDir Path folder;
  private final TestReceiver server = new TestReceiver();

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403})
  void aTokenIsKeptUntilItIsRefused(int refusal) {
    AtomicInteger issued = new AtomicInteger();
    AtomicInteger oldestValid = new AtomicInteger(1);
    server.answers(
        (call, exchange) ->
            call.target.equals("/token")
                ? reply(
                    exchange, 201, "{\"access_token\": \"token-" + issued.incrementAndGet() + "\"}")
                : Integer.parseInt(call.header("Authorization").replace("Bearer token-", ""))
                        >= oldestValid.get()
                    ? 200
                    : refusal);
    Receiver receiver =
        receiver(
            "auth.url=" + server.url("/token"),
            "auth.body={\"username\": \"u\", \"password\": \"p\"}");

    assertThat(List.of(receiver.call(NOTICE), receiver.call(NOTICE))).allMatch(Answer::isSuccess);
    oldestValid.set(2);
    assertThat(receiver.call(NOTICE).status()).isEqualTo(200);
    oldestValid.set(100);
    assertThat(receiver.call(NOTICE).status()).isEqualTo(refusal);

    assertThat(server.calls())
        .map(call -> call.status)
        .containsExactly(201, 200, 200, refusal, 201, 200, refusal, 201, refusal);
    assertThat(server.calls().get(0))
        .returns("application/json", call -> call.header("Content-Type"))
        .returns("p", call -> call.json().get("password").asText());
  }

  @ParameterizedTest
  @CsvSource({"503, true", "400, false", "200, false"})
  void aFailedLoginIsNotQuotedAndMakesNoCall(int status, boolean mayPass) {
    server.answers((call, exchange) -> reply(exchange, status, "you sent " + call.body));
    Receiver receiver =
        receiver("auth.url=" + server.url("/token"), "auth.body=client_id=me&client_secret=hush");

    assertThatThrownBy(() -> receiver.call(NOTICE))
        .isInstanceOf(mayPass ? RetryLaterException.class : ActionRequiredException.class)
        .hasMessageContaining("webhook.jobs.auth.url")
        .hasMessageNotContaining("hush");
    assertThat(server.calls())
        .singleElement()
        .returns("application/x-www-form-urlencoded", call -> call.header("Content-Type"));
  }

  @Test
  void aRefusedPasswordIsNotTriedForEveryCall() {
    server.answers((call, exchange) -> 401);
    Receiver receiver = receiver("auth.url=" + server.url("/token"));

    for (int i = 0; i < 50; i++) {
      assertThatThrownBy(() -> receiver.call(NOTICE)).hasMessageContaining("answered 401");
    }
    assertThat(server.calls()).hasSizeLessThan(10);
  }

  @Test
  void aKeyInTheBodyIsMaskedWhereTheAnswerQuotesIt() {
    server.answers((call, exchange) -> reply(exchange, 400, "Bad: " + call.body));

    assertThat(
            receiver("body={\"routing_key\": \"hidden0123456789abcdef\", \"t\": {{table}}}")
                .call(NOTICE)
                .body())
        .isEqualTo("Bad: {\"routing_key\": \"[redacted]\", \"t\": \"snapfeed.test.sample\"}");
  }

  @Test
  void aRedirectIsARefusal() {
    server.answers(
        (call, exchange) -> {
          exchange.getResponseHeaders().add("Location", server.url("/elsewhere"));
          return 307;
        });

    assertThat(receiver().call(NOTICE))
        .returns(false, Answer::isSuccess)
        .returns(false, Answer::isTemporary);
    assertThat(server.calls()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"8192, 0, 1h", "1, 50, 1s"})
  void anEndlessAnswerCountsByItsStatusAndIsCutOff(int bytes, int pauseMs, String timeout) {
    CompletableFuture<IOException> cutOff = new CompletableFuture<>();
    server.answers(
        (call, exchange) -> {
          exchange.sendResponseHeaders(200, 0);
          try {
            while (true) {
              exchange.getResponseBody().write(new byte[bytes]);
              exchange.getResponseBody().flush();
              Thread.sleep(pauseMs);
            }
          } catch (IOException e) {
            cutOff.complete(e);
            return 200;
          }
        });

    Answer answer = receiver("timeout=" + timeout).call(NOTICE);

    assertThat(answer.isSuccess()).isTrue();
    assertThat(answer.body()).hasSizeLessThanOrEqualTo(64 << 10);
    assertThat(cutOff).succeedsWithin(Snapfeed.PATIENCE);
  }

  @Test
  void silenceAndAClosedPortAreTriedAgainLater() {
    server.answers((call, exchange) -> new CompletableFuture<Integer>().get());
    Receiver receiver = receiver("timeout=200ms");

    assertThatThrownBy(() -> receiver.call(NOTICE))
        .isInstanceOf(RetryLaterException.class)
        .hasMessage("Cannot call webhook.jobs.url: no answer came within 200 ms.");
    server.close();
    assertThatThrownBy(() -> receiver().call(NOTICE))
        .isInstanceOf(RetryLaterException.class)
        .hasMessage("Cannot call webhook.jobs.url: it does not accept connections.");
  }

  @Test
  void eitherOfTwoSecretsVerifiesACall() throws Exception {
    List<String> secrets =
        Stream.of("an old key of 24 letters", "a newer key, and a longer one")
            .map(key -> "whsec_" + Base64.getEncoder().encodeToString(key.getBytes(UTF_8)))
            .toList();

    receiver("secret=" + String.join(", ", secrets), "body={\"text\": \"größe {{table}}\"}")
        .call(NOTICE);

    Call call = server.calls().get(0);
    assertThat(call.header("webhook-signature").split(" ")).hasSize(2);
    for (String secret : secrets) {
      new com.standardwebhooks.Webhook(secret).verify(call.body, call.headers);
    }
  }

  @Test
  void theTestCommandSendsMarkedSamplesAndPrintsTheAnswerWithoutSecrets() {
    server.answers(
        (call, exchange) ->
            reply(
                exchange,
                call.json().has("alert") ? 404 : 200,
                "\033[31mhello " + call.target + " " + call.header("X-Team-Key")));
    List<String> flags =
        List.of(
            "--set=webhook.jobs.url=" + server.url("/T01/hiddenpath?code=hiddencode"),
            "--set=webhook.jobs.header.X-Team-Key=hiddenheader",
            "--set=log.level=debug");

    Snapfeed accepted = Snapfeed.run(folder, "webhook", "test", "jobs", flags);
    Snapfeed refused =
        Snapfeed.run(
            folder, "webhook", "test", "jobs", "--json", flags, "--set=webhook.jobs.on=alert");
    Snapfeed unknown = Snapfeed.run(folder, "webhook", "test", "job", flags);

    assertThat(accepted.result() + accepted.err())
        .contains("accepted a sample trigger, with status 200", "\\u001b[31mhello /T01/")
        .doesNotContain("hidden");
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.out()).contains("\"status\":404").doesNotContain("hidden");
    assertThat(unknown.status()).isEqualTo(2);
    assertThat(unknown.err()).contains("no webhook job. Their webhooks are: jobs.");
    assertThat(server.calls())
        .hasSize(2)
        .allSatisfy(
            call -> {
              assertThat(call.json().get("test").asBoolean()).isTrue();
              assertThat(call.header("snapfeed-test")).isEqualTo("true");
              assertThat(call.header("X-Team-Key")).isEqualTo("hiddenheader");
            });
  }

  private Receiver receiver(String... lines) {
    Map<String, String> given = new HashMap<>(Map.of("webhook.jobs.url", server.url("/hook")));
    Stream.of(lines)
        .map(line -> line.split("=", 2))
        .forEach(pair -> given.put("webhook.jobs." + pair[0], pair[1]));
    Settings settings = AllSettings.load(Map.of(), null, Map.of(), given);
    return new Receiver(
        WebhookSettings.named(settings, "jobs"), Clock.systemUTC(), settings.secrets()::scrub);
  }
}
