package io.snapfeed.triggers.webhook;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.Trigger;
import io.snapfeed.triggers.ChangeText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one call tells: a trigger, or else an alert. */
@StoredFormat
record Notice(@Nullable Trigger trigger, @Nullable TableAlert alert) {
  private static final int ID_LENGTH = 32;

  static Notice of(Trigger trigger) {
    return new Notice(trigger, null);
  }

  static Notice of(TableAlert alert) {
    return new Notice(null, alert);
  }

  /** The same for every attempt, whichever instance makes it. */
  String id(String webhook) {
    List<Object> parts =
        trigger != null
            ? List.of(webhook, trigger.table(), trigger.firstSequence(), trigger.sequence())
            : List.of(webhook, requireAlert().table(), "alert", requireAlert().atMs());
    return "msg_" + HashChain.hash(Json.write(parts)).substring(0, ID_LENGTH);
  }

  /** It rises with each of a table's triggers, and with each of its alerts. */
  long position() {
    return trigger != null ? trigger.sequence() : requireAlert().atMs();
  }

  long sequence() {
    return trigger != null ? trigger.sequence() : requireAlert().sequence();
  }

  ObjectNode toJson() {
    return Json.MAPPER.valueToTree(trigger != null ? trigger : requireAlert());
  }

  /** One line for people. */
  String summary() {
    return trigger != null
        ? ChangeText.of(trigger)
        : "Alert %s is %s: %s"
            .formatted(requireAlert().alert(), requireAlert().state(), requireAlert().message());
  }

  private TableAlert requireAlert() {
    return requireNonNull(alert);
  }
}
