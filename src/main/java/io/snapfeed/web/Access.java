package io.snapfeed.web;

import io.snapfeed.event.Glob;
import java.util.List;

/** What the sender of a request may see and do. */
public sealed interface Access {
  /** For the holder of {@code http.token}, and for anyone whom a server without readers admits. */
  Access FULL = new Full();

  /** It depends on the name alone, so a refusal does not tell whether the table exists. */
  boolean shows(String table);

  /** Whether it includes the control routes, and messages that may name any table. */
  default boolean isFull() {
    return this instanceof Full;
  }

  /** Everything. */
  record Full() implements Access {
    @Override
    public boolean shows(String table) {
      return true;
    }
  }

  /** Reading what the log holds under these names. */
  record Limited(List<Glob> tables) implements Access {
    @Override
    public boolean shows(String table) {
      return tables.stream().anyMatch(glob -> glob.matches(table));
    }
  }
}
