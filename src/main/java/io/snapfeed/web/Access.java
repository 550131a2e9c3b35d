package io.snapfeed.web;

import io.snapfeed.event.Glob;
import java.util.List;

/**
 * What the sender of a request may see and do.
 *
 * @param isFull whether it includes every table, the control routes, and messages that may name any
 *     table
 * @param tables otherwise, the names whose logs it may read
 */
public record Access(boolean isFull, List<Glob> tables) {
  /** For the holder of {@code http.token}, and for anyone whom a server without readers admits. */
  public static final Access FULL = new Access(true, List.of());

  static Access reading(List<Glob> tables) {
    return new Access(false, tables);
  }

  /** It depends on the name alone, so a refusal does not tell whether the table exists. */
  public boolean shows(String table) {
    return isFull || tables.stream().anyMatch(glob -> glob.matches(table));
  }
}
