package io.snapfeed.views;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of the views' private values: JSON in which each phrase of {@code shorthand.txt} is
 * one byte, 128 plus its line's index. So lines may be added to that file, but never changed or
 * empty.
 *
 * <p>Kafka's compression cannot shorten the field names of a commit that travels alone. A
 * compressor with a dictionary could, but would leave Kafka nothing to find in a batch of many.
 */
final class Shorthand {
  /** The first byte. A value that starts with a brace instead is plain JSON. */
  private static final int VERSION = 1;

  /** Stands before a byte that is not ASCII. JSON never holds it. */
  private static final int ESCAPE = 0;

  private static final int FIRST_CODE = 128;
  private static final List<byte[]> PHRASES = readPhrases();
  private static final Node TRIE = new Node(IntStream.range(0, PHRASES.size()).boxed().toList());

  private Shorthand() {}

  /** The result is never longer than the value's JSON. */
  static byte[] write(Object value) {
    byte[] json = Json.write(value);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(VERSION);
    for (int at = 0; at < json.length; ) {
      int phrase = TRIE.longestAt(json, at);
      if (phrase >= 0) {
        out.write(FIRST_CODE + phrase);
        at += PHRASES.get(phrase).length;
      } else {
        if (json[at] < 0) {
          out.write(ESCAPE);
        }
        out.write(json[at++]);
      }
    }
    return out.size() < json.length ? out.toByteArray() : json;
  }

  /** Reads either form; {@code what} names the value in a failure. */
  static <T> T read(byte[] stored, Class<T> type, String what) {
    return Json.read(isPlain(stored) ? stored : expand(stored, what), type, what);
  }

  static boolean isPlain(byte[] stored) {
    return stored.length == 0 || stored[0] == '{';
  }

  private static byte[] expand(byte[] stored, String what) {
    ByteArrayOutputStream json = new ByteArrayOutputStream(4 * stored.length);
    for (int at = 1; at < stored.length; at++) {
      int phrase = Byte.toUnsignedInt(stored[at]) - FIRST_CODE;
      if (stored[0] != VERSION || phrase >= PHRASES.size()) {
        throw new CorruptLogException(what + " was written by a later release. Upgrade snapfeed.");
      } else if (phrase >= 0) {
        json.writeBytes(PHRASES.get(phrase));
      } else {
        json.write(stored[at] == ESCAPE && at + 1 < stored.length ? stored[++at] : stored[at]);
      }
    }
    return json.toByteArray();
  }

  private static List<byte[]> readPhrases() {
    try (InputStream in = requireNonNull(Shorthand.class.getResourceAsStream("shorthand.txt"))) {
      return new String(in.readAllBytes(), US_ASCII)
          .lines()
          .limit(256 - FIRST_CODE)
          .map(line -> line.getBytes(US_ASCII))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The phrases that begin alike. There is a node only where they part, or where one ends. */
  private static final class Node {
    private final @Nullable Node[] next = new Node[FIRST_CODE];
    private final byte[] beginning;
    private int phrase = -1;

    Node(List<Integer> indexes) {
      byte[] first = PHRASES.get(indexes.get(0));
      int length =
          indexes.stream()
              .mapToInt(index -> Arrays.mismatch(first, PHRASES.get(index)))
              .filter(mismatch -> mismatch >= 0)
              .reduce(first.length, Math::min);
      this.beginning = Arrays.copyOf(first, length);
      Map<Byte, List<Integer>> longer = new HashMap<>();
      for (int index : indexes) {
        if (PHRASES.get(index).length == length) {
          phrase = index;
        } else {
          longer.computeIfAbsent(PHRASES.get(index)[length], any -> new ArrayList<>()).add(index);
        }
      }
      longer.forEach((letter, alike) -> next[letter] = new Node(alike));
    }

    /** The index of the longest phrase that starts here, or -1. */
    int longestAt(byte[] text, int start) {
      int longest = -1;
      for (Node node = this; node != null && node.isAt(text, start); ) {
        longest = node.phrase >= 0 ? node.phrase : longest;
        int end = start + node.beginning.length;
        node = end < text.length && text[end] >= 0 ? node.next[text[end]] : null;
      }
      return longest;
    }

    private boolean isAt(byte[] text, int start) {
      int end = Math.min(text.length, start + beginning.length);
      return Arrays.equals(beginning, 0, beginning.length, text, start, end);
    }
  }
}
