package io.snapfeed.kafka.follow;

import io.snapfeed.event.ControlRequest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An operator's request that a stage gives up on a table's outputs, up to this position. */
public record SkipRequest(String stage, String table, long position) {
  private static final Pattern TARGET = Pattern.compile("(?s)(\\S+) (\\d{1,18}) (.+)");

  public ControlRequest toControl() {
    return new ControlRequest(ControlRequest.Action.SKIP, stage + " " + position + " " + table);
  }

  static Optional<SkipRequest> of(ControlRequest request) {
    Matcher target = TARGET.matcher(request.target());
    return request.action() == ControlRequest.Action.SKIP && target.matches()
        ? Optional.of(
            new SkipRequest(target.group(1), target.group(3), Long.parseLong(target.group(2))))
        : Optional.empty();
  }
}
