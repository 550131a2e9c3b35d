package io.snapfeed.rows.stage;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.EventInput;
import io.snapfeed.kafka.follow.Stage;
import io.snapfeed.kafka.follow.StageInput;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.rows.diff.RowDiffer;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Publishes the row changes of the selected tables. */
public record RowStage(
    RowOptions options,
    KafkaAccess kafka,
    List<TableSource> sources,
    Inventories inventories,
    RowDiffer differ,
    RowMetrics metrics,
    Clock clock)
    implements Stage<TableEvent> {

  /** Lists main's files from the log. */
  public interface Inventories {
    /** Empty if the log does not hold them at this sequence. */
    Optional<List<ContentFile>> at(String table, long sequence);
  }

  @Override
  public StageInput<TableEvent> input() {
    return new EventInput(kafka.topics());
  }

  @Override
  public boolean selects(String table) {
    return options.selects(table);
  }

  @Override
  public List<TopicPlan> topics(int eventPartitions) {
    return List.of(names().commitsPlan(eventPartitions));
  }

  @Override
  public TableFollower<TableEvent> follow(TableContext table, Map<String, byte[]> state) {
    return new TableRows(this, table, RowCursor.read(table.table(), state));
  }

  RowTopics names() {
    return new RowTopics(kafka.topics());
  }
}
