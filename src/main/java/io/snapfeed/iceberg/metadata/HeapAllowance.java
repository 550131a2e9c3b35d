package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.memory.MemoryPool;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that one metadata file takes as it is parsed. Its length does not tell: a long
 * history takes less heap than text, and small values take thirty times more. A file that cannot
 * fit must fail its own table, and not the process.
 */
final class HeapAllowance implements AutoCloseable {
  private static final ObjectMapper TREES = new ObjectMapper();
  private static final int BYTES_PER_TOKEN = 72;

  /** Longer text is counted at the two bytes a character that it may take. */
  private static final int SHORT_TEXT = 1024;

  private final long maxBytes;
  private final MemoryPool.Claim claim;
  private long spent;

  HeapAllowance(MemoryPool.Account account) {
    this.maxBytes = account.pool().maxBytes();
    this.claim = account.claim(0);
  }

  /** Counts objects of a known size, and the characters of their text. */
  void spend(long bytes, int characters) throws IOException {
    spent += bytes + (characters <= SHORT_TEXT ? characters : 2L * characters);
    if (spent > maxBytes) {
      throw new IOException(
          "it needs more than "
              + (maxBytes >> 20)
              + " MiB, the limit for this heap. If the file is not damaged, raise -Xmx in JAVA_OPTS"
              + " or expire snapshots");
    }
    claim.growTo(spent);
  }

  long spent() {
    return spent;
  }

  /** Takes back what was counted since then, because it was not kept. */
  void refundTo(long spentBefore) {
    spent = spentBefore;
  }

  /** Reads the value at which the parser stands. */
  JsonNode readTree(JsonParser json) throws IOException {
    spendOnToken(json);
    return TREES.readTree(
        new JsonParserDelegate(json) {
          @Override
          public @Nullable JsonToken nextToken() throws IOException {
            JsonToken token = json.nextToken();
            spendOnToken(json);
            return token;
          }
        });
  }

  /** Whoever keeps the parsed file makes a claim of their own. */
  @Override
  public void close() {
    claim.close();
  }

  private void spendOnToken(JsonParser json) throws IOException {
    spend(BYTES_PER_TOKEN, json.getTextLength());
  }
}
