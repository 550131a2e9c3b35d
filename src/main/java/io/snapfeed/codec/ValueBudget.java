package io.snapfeed.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import io.snapfeed.error.CorruptLogException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many values one record may have outside its file lists. They are held as a tree, at up
 * to a hundred bytes of heap for each byte read, so a damaged count must not be followed to the end
 * of a large record.
 */
final class ValueBudget {
  /** The feed's largest record has room for fewer than half as many snapshot ids. */
  private static final int MAX_VALUES = 1_000_000;

  private int spent;

  void spend() {
    if (++spent > MAX_VALUES) {
      throw new CorruptLogException(
          "The record has more than " + MAX_VALUES + " values outside its file lists.");
    }
  }

  /** A view of the parser that spends one value for each token. */
  JsonParser charging(JsonParser json) {
    return new JsonParserDelegate(json) {
      @Override
      public @Nullable JsonToken nextToken() throws IOException {
        spend();
        return super.nextToken();
      }
    };
  }
}
