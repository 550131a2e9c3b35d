package io.snapfeed.triggers.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.CloudEvents;
import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.triggers.AlertCheck;
import io.snapfeed.triggers.AlertRule;
import io.snapfeed.triggers.TableFacts;
import io.snapfeed.triggers.TriggerFold;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Folds one table's events, and publishes what follows from them together with the fold. */
final class TableTriggers implements TableFollower<TableEvent> {
  private static final Logger LOG = LoggerFactory.getLogger(TableTriggers.class);
  private static final String FACTS = "facts";
  private static final String ALERTS = "alerts";

  private final TriggerStage stage;
  private final TableContext table;
  private final List<AlertRule> rules;
  private TableFacts facts;
  private AlertCheck.Fired fired;
  private boolean hasReported;
  private volatile Optional<TableHealth> health = Optional.empty();

  TableTriggers(TriggerStage stage, TableContext table, Map<String, byte[]> state) {
    this.stage = stage;
    this.table = table;
    this.rules = stage.rules().stream().filter(rule -> rule.selects(table.table())).toList();
    this.facts = table.read(state, FACTS, TableFacts.class).orElse(TableFacts.UNSEEN);
    this.fired = table.read(state, ALERTS, AlertCheck.Fired.class).orElse(AlertCheck.Fired.NONE);
  }

  /** As last published. Any thread may ask. */
  Optional<TableHealth> health() {
    return health;
  }

  @Override
  public void handle(TableEvent next) {
    TriggerFold.Outcome outcome =
        TriggerFold.apply(
            table.table(),
            facts,
            new TriggerFold.Input(
                next.event(),
                next.sequence(),
                next.followsHole(),
                next.smallFiles(),
                next.equalityDeletes(),
                table.isNew(),
                table.sinceMs()));
    table.store(FACTS, Json.write(outcome.facts()));
    outcome.trigger().ifPresent(this::send);
    if (table.isNew() && next.event().endOfCommit()) {
      AlertCheck check = check(outcome.facts());
      if (outcome.trigger().filter(Trigger::dataChanged).isPresent()) {
        check.judgeLastChange();
      }
      report(outcome.facts(), check);
    }
    facts = outcome.facts();
  }

  /** Jobs are better served by a trigger that asks for a full read than by none. */
  @Override
  public void damaged(CorruptLogException failure, long writtenAtMs) {
    LOG.warn(
        "{} The next trigger of {} has the fields gap and reset set to true.",
        failure.getMessage(),
        table.table());
  }

  @Override
  public void caughtUp() {
    AlertCheck check = check(facts);
    if (!rules.isEmpty()) {
      check.judgeAge(stage.feedStatus().apply(table.table()), stage.statusGrace());
      check.lookAgain().ifPresent(table::wakeAfter);
    }
    report(facts, check);
  }

  @Override
  public Standing standing() {
    return Standing.IDLE;
  }

  private AlertCheck check(TableFacts latest) {
    return new AlertCheck(table.table(), rules, latest, fired, stage.clock().millis());
  }

  private void send(Trigger trigger) {
    table.send(
        stage.names().triggers(), Json.write(trigger), headers(CloudEvents.headers(trigger)));
    table.afterCommit(stage.metrics()::triggered);
  }

  /** The health is also sent once by each new owner, which fills a topic that was lost. */
  private void report(TableFacts latest, AlertCheck check) {
    for (TableAlert alert : check.records()) {
      table.send(stage.names().alerts(), Json.write(alert), headers(CloudEvents.headers(alert)));
      table.afterCommit(
          () -> {
            LOG.info("Alert {} is {}: {}", alert.alert(), alert.state(), alert.message());
            stage.metrics().alerted(alert);
          });
    }
    if (!check.records().isEmpty()) {
      table.store(ALERTS, Json.write(check.fired()));
    }
    Optional<TableHealth> now = latest.health(table.table(), check.active());
    boolean isGone = latest.sequence() > 0 && !latest.isWatched();
    if (!now.equals(health) || (isGone && !hasReported)) {
      table.send(stage.names().health(), now.map(Json::write).orElse(null), List.of());
    }
    fired = check.fired();
    health = now;
    hasReported = true;
  }

  private static List<Header> headers(Map<String, String> values) {
    return values.entrySet().stream()
        .<Header>map(header -> new RecordHeader(header.getKey(), header.getValue().getBytes(UTF_8)))
        .toList();
  }
}
