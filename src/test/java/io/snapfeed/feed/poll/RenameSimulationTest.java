package io.snapfeed.feed.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FormerName;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Ledger;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/**
 * Two tables with random histories move among three names, which are polled in any order through
 * faults, while retention cuts their logs and cursors are lost. Every replay of those logs is right
 * or refused. It takes {@link SimulationTest}'s properties.
 */
class RenameSimulationTest {
  private static final int HISTORIES = Integer.getInteger("simulation.histories", 20);
  private static final long FIRST_SEED = Long.getLong("simulation.seed", 1);
  private static final int ROUNDS = 20;
  private static final List<String> NAMES = List.of("db.a", "db.b", "db.c");

  private final Map<String, Integer> met = new TreeMap<>();

  @Test
  void aTableKeepsItsHistoryUnderEveryName() {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + HISTORIES; seed++) {
      Path folder = Scratch.folder("simulation");
      try (Lake lake = Lake.onDisk(folder);
          World world = new World(lake, seed)) {
        try {
          world.run();
        } catch (RuntimeException | AssertionError e) {
          throw new AssertionError("Seed " + seed + " fails after " + world.story, e);
        }
      } finally {
        Scratch.delete(folder);
      }
    }
    System.out.println(HISTORIES + " histories with renames met " + met);
    if (HISTORIES >= 20) {
      assertThat(met)
          .containsKeys(
              "renamed", "returned", "swap", "retention", "no gap", "replayed", "refused");
    }
  }

  private final class World implements AutoCloseable {
    final List<String> story = new ArrayList<>();

    private final Random dice;
    private final boolean destroys;
    private final Map<String, RandomHistory> tables = new LinkedHashMap<>();
    private final Map<String, Rig> rigs = new LinkedHashMap<>();
    private final Map<String, Ledger> ledgers = new HashMap<>();

    /** Each table's events under all names, in the order in which they were published. */
    private final Map<String, List<Event>> events = new HashMap<>();

    private final Map<String, FormerName> lastDrops = new HashMap<>();
    private final Map<String, EventJoiner> joiners = new HashMap<>();

    World(Lake lake, long seed) {
      dice = new Random(seed * 0x9E3779B97F4A7C15L);
      destroys = dice.nextBoolean();
      for (String name : NAMES.subList(0, 2)) {
        RandomHistory table = new RandomHistory(lake, name, dice.nextLong());
        tables.put(table.table().uuid().toString(), destroys ? table.withExpiry() : table);
      }
      Rig first = new Rig(lake, "lake.db.a", SimulationTest.options(dice, dice.nextBoolean()));
      for (Rig rig : List.of(first, first.beside("lake.db.b"), first.beside("lake.db.c"))) {
        rigs.put(rig.table, rig);
        ledgers.put(rig.table, new Ledger(tables::get));
        joiners.put(rig.table, new EventJoiner());
      }
    }

    void run() {
      for (int round = 0; round < ROUNDS; round++) {
        pick(tables.values()).steps(dice.nextInt(4));
        if (dice.nextInt(3) == 0) {
          move();
        }
        for (int polls = dice.nextInt(5); polls > 0; polls--) {
          poll(pick(rigs.values()), dice.nextBoolean() ? dice : null);
        }
        if (dice.nextInt(6) == 0) {
          loseCursor(pick(rigs.values()));
        }
      }
      // One round publishes the drops, and the next what waited for them.
      for (int round = 0; round < 2; round++) {
        rigs.values().forEach(rig -> poll(rig, null));
      }
      tables.forEach(this::check);
      boolean hasGaps =
          destroys || events.values().stream().flatMap(List::stream).anyMatch(Event::aborted);
      checkReplays(rig -> rig.log.size() - rig.expired, hasGaps);
      checkReplays(rig -> dice.nextInt(rig.log.size() - rig.expired + 1), true);
    }

    private void checkReplays(ToIntFunction<Rig> recordsKept, boolean mayRefuse) {
      new ReplayCheck(rigs.values(), tables, recordsKept, mayRefuse, outcome -> meet(outcome))
          .run();
    }

    private void move() {
      List<RandomHistory> both = new ArrayList<>(tables.values());
      Collections.shuffle(both, dice);
      List<String> held =
          both.stream().map(table -> table.name().substring("lake.".length())).toList();
      String free = NAMES.stream().filter(name -> !held.contains(name)).findFirst().orElseThrow();
      int kind = dice.nextInt(4);
      story.add("move " + kind + " of " + held);
      both.get(0).rename(kind == 3 ? "db.hidden" : free);
      if (kind == 1 || kind == 2) {
        both.get(1).rename(held.get(0));
      }
      if (kind == 2) {
        meet("swap");
        both.get(0).rename(held.get(1));
      } else if (kind == 3) {
        poll(rigs.get("lake." + held.get(0)), null);
        both.get(0).steps(dice.nextInt(4));
        both.get(0).rename(held.get(0));
      }
    }

    private void loseCursor(Rig rig) {
      if (destroys && rig.expired < rig.log.size()) {
        meet("retention");
        rig.expired += dice.nextInt(rig.log.size() - rig.expired);
      }
      story.add("rebuild " + rig.table + " from " + (rig.expired + 1));
      rig.rebuildCursor();
    }

    private void poll(Rig rig, Random faults) {
      int before = rig.log.size();
      rig.pollThrough(faults);
      for (byte[] stored : rig.log.subList(before, rig.log.size())) {
        FeedRecord record = new JsonCodec().decode(stored);
        if (record.part().last()) {
          story.add(rig.table + " " + record.sequence() + " " + Rig.tell(record));
        }
        ledgers.get(rig.table).add(stored);
        joiners.get(rig.table).add(record).ifPresent(event -> note(record, event));
      }
    }

    private void note(FeedRecord last, Event event) {
      String uuid = event.envelope().tableUuid();
      events.computeIfAbsent(uuid, same -> new ArrayList<>()).add(event);
      if (event.aborted()) {
        return;
      } else if (event.envelope().type() == EventType.TABLE_DROPPED) {
        lastDrops.put(uuid, new FormerName(last.table(), last.sequence()));
      } else if (event.envelope().type() == EventType.TABLE_DISCOVERED) {
        FormerName drop = lastDrops.remove(uuid);
        boolean isRename = drop != null && !drop.table().equals(last.table());
        if (drop != null && drop.sequence() <= rigs.get(drop.table()).expired) {
          // The drop is gone from both the log and the cursors, so the feed cannot know of it.
          events.put(uuid, new ArrayList<>(List.of(event)));
        } else if (event.details().renamedFrom() != null
            || rigs.values().stream().allMatch(rig -> rig.expired == 0)) {
          // Retention may take the record which shows that another name had gone on from this one.
          assertThat(event.details().renamedFrom()).isEqualTo(isRename ? drop : null);
        }
        meet(isRename ? "renamed" : drop != null ? "returned" : "discovered");
      }
    }

    private void check(String uuid, RandomHistory table) {
      assertThat(ledgers.get(table.name()).location())
          .isEqualTo(Lake.metadataLocation(table.table()));
      boolean mayHaveGaps = destroys || events.get(uuid).stream().anyMatch(Event::aborted);
      Ledger.checkNothingIsLostSilently(table, events.get(uuid), mayHaveGaps);
      if (!mayHaveGaps) {
        meet("no gap");
      }
    }

    private <T> T pick(Collection<T> options) {
      return List.copyOf(options).get(dice.nextInt(options.size()));
    }

    @Override
    public void close() {
      rigs.values().forEach(Rig::close);
    }
  }

  private void meet(String what) {
    met.merge(what, 1, Integer::sum);
  }
}
