package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableName;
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

  private static final String SEQUENCE_ZEROS = "0".repeat(20);
  private static final Instant LAST_RFC_3339_TIME = Instant.parse("9999-12-31T23:59:59Z");

  private CloudEvents() {}

  /** The headers in a fixed order. The source and the id together are unique. */
  public static Map<String, String> headers(FeedRecord record, String contentType) {
    Envelope envelope = record.envelope();
    String sequence = Long.toString(record.sequence());
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("ce_specversion", "1.0");
    headers.put("ce_id", sequence);
    headers.put("ce_source", source(record.table()));
    headers.put(TYPE, envelope.type().toString());
    headers.put("ce_time", time(envelope).toString());
    headers.put(SEQUENCE, SEQUENCE_ZEROS.substring(sequence.length()) + sequence);
    if (envelope.ref() != null) {
      headers.put(REF, escape(envelope.ref().name(), c -> !Character.isISOControl(c) && c != '%'));
    }
    if (envelope.change() != null) {
      headers.put(CHANGE, envelope.change().toString());
    }
    headers.put(CONTENT_TYPE, contentType);
    return headers;
  }

  /** A URI reference, as CloudEvents demands, that is the table's name if that is plain. */
  private static String source(String table) {
    String safe = TableName.isLocation(table) ? "-._~/:" : "-._~";
    return escape(table, c -> c < 128 && (Character.isLetterOrDigit(c) || safe.indexOf(c) >= 0));
  }

  /** The writer's time, unless its clock is so far off that RFC 3339 cannot spell it. */
  private static Instant time(Envelope envelope) {
    Instant changed = Instant.ofEpochMilli(envelope.changedAtMs());
    return changed.isBefore(Instant.EPOCH) || changed.isAfter(LAST_RFC_3339_TIME)
        ? Instant.ofEpochMilli(envelope.observedAtMs())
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
