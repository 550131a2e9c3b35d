package io.snapfeed.cli;

import io.snapfeed.cli.operations.CheckCommand;
import io.snapfeed.cli.operations.ControlCommand;
import io.snapfeed.cli.operations.StatusCommand;
import io.snapfeed.service.Feature;
import java.util.List;

/** The commands of whoever deploys and runs the service. */
public final class OperationsFeature implements Feature {
  @Override
  public List<Object> commands() {
    return List.of(
        new CheckCommand(),
        new StatusCommand(),
        new ControlCommand.Pause(),
        new ControlCommand.Resume(),
        new ControlCommand.Baseline());
  }
}
