package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.util.List;

/** Opens to the fuzzer how the body of a call is made. */
public final class WebhookBodies {
  private static final String AWKWARD = "a\"}], \\ $1 {{table}}\n";

  private WebhookBodies() {}

  public static byte[] sampleTrigger() {
    return Json.write(Samples.trigger(0).toJson());
  }

  public static byte[] sampleAlert() {
    return Json.write(Samples.alert(0).toJson());
  }

  /** A template that is accepted must give JSON, whatever a table is called. */
  public static void fillTemplate(byte[] text) {
    BodyTemplate template;
    try {
      template = new BodyTemplate(new String(text, UTF_8));
    } catch (IllegalArgumentException e) {
      throw new UsageException(e.getMessage(), e);
    }
    for (Notice notice : List.of(Samples.trigger(0), Samples.alert(0))) {
      ObjectNode record = notice.toJson().put("table", AWKWARD);
      try {
        Json.MAPPER
            .reader()
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .readTree(new String(template.render("id", record, AWKWARD), UTF_8));
      } catch (IOException e) {
        throw new AssertionError("An accepted template does not give JSON", e);
      }
    }
  }

  public static void describeTrigger(byte[] record, String what) {
    describe(Notice.of(TriggerJson.readTrigger(record, what)));
  }

  public static void describeAlert(byte[] record, String what) {
    describe(Notice.of(TriggerJson.readAlert(record, what)));
  }

  private static void describe(Notice notice) {
    new BodyTemplate("{{record}}").render(notice.id("jobs"), notice.toJson(), notice.summary());
  }
}
