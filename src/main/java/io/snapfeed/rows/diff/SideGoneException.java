package io.snapfeed.rows.diff;

import io.snapfeed.error.ActionRequiredException;
import org.jspecify.annotations.Nullable;

/** A file that one side of a difference needs does not exist. */
public final class SideGoneException extends ActionRequiredException {
  private final Side side;
  private final String location;

  public SideGoneException(Side side, String location, @Nullable Throwable cause) {
    super("The file " + location + " does not exist.", cause);
    this.side = side;
    this.location = location;
  }

  public Side side() {
    return side;
  }

  public String location() {
    return location;
  }
}
