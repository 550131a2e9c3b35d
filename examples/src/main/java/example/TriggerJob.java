package example;

import io.snapfeed.client.FeedConsumer;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Trigger;
import java.util.Map;

/**
 * Starts one job for each commit that changed rows, for the partitions that it touched.
 *
 * <p>Arguments: Kafka's servers, and a table's name or a glob.
 */
public final class TriggerJob {
  private TriggerJob() {}

  public static void main(String[] args) {
    var kafka = Map.of("bootstrap.servers", args[0], "group.id", "trigger-job");
    try (FeedConsumer feed =
        FeedConsumer.builder(kafka).tables(args[1]).triggers(TriggerJob::handle)) {
      feed.run();
    }
  }

  private static void handle(Trigger trigger) {
    if (!trigger.dataChanged()) {
      return;
    }
    if (trigger.reset() || trigger.partitions().truncated()) {
      startJob(trigger, "everything");
    } else {
      startJob(
          trigger,
          trigger.partitions().entries().stream().map(PartitionChange::partition).toList());
    }
  }

  /** Yours goes here. After a crash a trigger may come again; its table and sequence tell. */
  private static void startJob(Trigger trigger, Object partitions) {
    System.out.println(trigger.table() + " " + trigger.sequence() + " " + partitions);
  }
}
