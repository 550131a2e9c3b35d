package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableName;
import io.snapfeed.event.Trigger;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** The CloudEvents 1.0 binary-mode headers of a record, for routing without reading its value. */
public final class CloudEvents {
  public static final String TYPE = "ce_type";
  public static final String SEQUENCE = "ce_sequence";
  public static final String REF = "ce_ref";
  public static final String CHANGE = "ce_change";
  public static final String CONTENT_TYPE = "content-type";

  private static final String JSON = "application/json";
  private static final String SEQUENCE_ZEROS = "0".repeat(20);
  private static final Instant LAST_RFC_3339_TIME = Instant.parse("9999-12-31T23:59:59Z");

  private CloudEvents() {}

  /** The headers in a fixed order. The source and the id together are unique. */
  public static Map<String, String> headers(FeedRecord record, String contentType) {
    Envelope envelope = record.envelope();
    Map<String, String> headers =
        required(
            record.table(),
            "",
            record.sequence(),
            envelope.type().toString(),
            time(envelope.changedAtMs(), envelope.observedAtMs()));
    if (envelope.ref() != null) {
      headers.put(REF, escape(envelope.ref().name(), c -> !Character.isISOControl(c) && c != '%'));
    }
    if (envelope.change() != null) {
      headers.put(CHANGE, envelope.change().toString());
    }
    headers.put(CONTENT_TYPE, contentType);
    return headers;
  }

  /** Its id differs from that of the event record with the same sequence. */
  public static Map<String, String> headers(Trigger trigger) {
    Map<String, String> headers =
        required(
            trigger.table(),
            "trigger-",
            trigger.sequence(),
            "table.changed",
            time(trigger.changedAtMs(), trigger.observedAtMs()));
    headers.put(CONTENT_TYPE, JSON);
    return headers;
  }

  public static Map<String, String> headers(TableAlert alert) {
    Map<String, String> headers =
        required(
            alert.table(),
            "alert-",
            alert.atMs(),
            "alert." + alert.state(),
            Instant.ofEpochMilli(alert.atMs()));
    headers.put(CONTENT_TYPE, JSON);
    return headers;
  }

  private static Map<String, String> required(
      String table, String idPrefix, long number, String type, Instant time) {
    String sequence = Long.toString(number);
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("ce_specversion", "1.0");
    headers.put("ce_id", idPrefix + sequence);
    headers.put("ce_source", source(table));
    headers.put(TYPE, type);
    headers.put("ce_time", time.toString());
    headers.put(SEQUENCE, SEQUENCE_ZEROS.substring(sequence.length()) + sequence);
    return headers;
  }

  /** A URI reference, as CloudEvents demands, that is the table's name if that is plain. */
  private static String source(String table) {
    String safe = TableName.isLocation(table) ? "-._~/:" : "-._~";
    return escape(table, c -> c < 128 && (Character.isLetterOrDigit(c) || safe.indexOf(c) >= 0));
  }

  /** The writer's time, unless its clock is so far off that RFC 3339 cannot spell it. */
  private static Instant time(long changedAtMs, long observedAtMs) {
    Instant changed = Instant.ofEpochMilli(changedAtMs);
    return changed.isBefore(Instant.EPOCH) || changed.isAfter(LAST_RFC_3339_TIME)
        ? Instant.ofEpochMilli(observedAtMs)
        : changed;
  }

  private static String escape(String text, IntPredicate allowed) {
    StringBuilder escaped = new StringBuilder(text.length());
    HexFormat hex = HexFormat.of().withPrefix("%").withUpperCase();
    for (int c : text.codePoints().toArray()) {
      if (allowed.test(c)) {
        escaped.appendCodePoint(c);
      } else {
        escaped.append(hex.formatHex(Character.toString(c).getBytes(UTF_8)));
      }
    }
    return escaped.toString();
  }
}
