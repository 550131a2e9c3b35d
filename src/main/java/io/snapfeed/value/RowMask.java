package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Set;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Replaces the values of some fields by their HMAC-SHA256 in hex. What is hashed is the value's
 * text, so a value has one mask in every table, and keeps it when a number's column is widened. A
 * null stays null. For one thread.
 */
public final class RowMask {
  private static final String ALGORITHM = "HmacSHA256";

  private final RowField type;
  private final Set<Integer> masked;
  private final Set<Integer> aroundMasked;
  private final Mac mac;
  private final RowWriter buffer = new RowWriter();

  /** The ids are those of fields that are not nested. */
  public RowMask(RowField type, Collection<Integer> ids, String secret) {
    this.type = type;
    this.masked = Set.copyOf(ids);
    this.aroundMasked =
        type.withDescendants()
            .filter(field -> field.withDescendants().anyMatch(it -> masked.contains(it.id())))
            .map(RowField::id)
            .collect(Collectors.toSet());
    this.mac = mac(secret);
  }

  /** The mask of a text. */
  public static String of(String text, String secret) {
    return hash(mac(secret), text);
  }

  /** The type of masked rows. */
  public RowField type() {
    return type.mapLeaves(
        field -> masked.contains(field.id()) ? field.withKind(ValueKind.STRING) : field);
  }

  public byte[] apply(byte[] row) {
    if (aroundMasked.isEmpty()) {
      return row;
    }
    write(type, new RowReader(row), buffer);
    return buffer.take();
  }

  private void write(RowField field, RowReader in, RowWriter out) {
    if (!aroundMasked.contains(field.id())) {
      in.copy(field, out);
    } else if (!field.kind().isNested()) {
      String text = RowText.ofWidened(field, in);
      if (text == null) {
        out.writeNull();
      } else {
        out.writeString(hash(mac, text));
      }
    } else if (!in.readPresence()) {
      out.writeNull();
    } else {
      int count = field.kind() == ValueKind.STRUCT ? 1 : in.readCount();
      if (field.kind() == ValueKind.STRUCT) {
        out.beginStruct();
      } else {
        out.beginCollection(count);
      }
      for (; count > 0; count--) {
        field.children().forEach(child -> write(child, in, out));
      }
    }
  }

  private static String hash(Mac mac, String text) {
    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
  }

  private static Mac mac(String secret) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      // HMAC pads its key with zeros, so this stands for the empty key that Java refuses.
      mac.init(
          new SecretKeySpec(secret.isEmpty() ? new byte[1] : secret.getBytes(UTF_8), ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
