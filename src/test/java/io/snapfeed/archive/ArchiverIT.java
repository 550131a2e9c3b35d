package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.archive.store.LocalStore;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.archive.store.S3Store;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.AvroEncoder;
import io.snapfeed.codec.AvroSchema;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LostRecords;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiverIT {
  private final SyntheticTable orders = SyntheticTable.ofCommits("lake.db.orders", 2);
  private final SyntheticTable odd = SyntheticTable.ofCommits("s3://bucket/../naïve table", 1);
  private final MemoryTopic topic = new MemoryTopic().publish(orders).publish(odd);
  private final SigningKey.Pair keys = SigningKey.generate();

  @TempDir private Path folder;

  @Test
  void eachPassAddsOnlyWhatIsNewByteForByte() {
    assertThat(archive(store()).records()).isEqualTo(8);
    assertThat(archive(store()).segments()).isZero();
    topic.publish(orders.moreCommits(1).baseline(3));
    Archiver.Pass pass = archive(store());

    assertThat(pass.segments()).isOne();
    assertThat(pass.checkpoint().number()).isEqualTo(2);
    assertHolds(store(), orders, odd);
    assertThat(Archive.open(store()).table(orders.table()).landmarks())
        .extracting(Landmark::sequence)
        .containsExactly(1L, 8L);
  }

  @Test
  void aCrashBeforeOrAfterAnyWriteLeavesNoHoleAndNoOverlap() {
    int crashes = 0;
    for (boolean crashed = true; crashed; crashes++) {
      ObjectStore store = new LocalStore(folder.resolve("crash-" + crashes));
      try {
        archive(new Crashing(store, new AtomicInteger(crashes)));
        crashed = false;
      } catch (RetryLaterException e) {
        // The log grows meanwhile, so the next pass would cut its segments elsewhere.
        topic.publish(orders.moreCommits(1));
      }
      assertThat(archive(store).faults()).isEmpty();
      assertHolds(store, orders, odd);
    }
    assertThat(crashes).isGreaterThan(12);
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk", "s3"})
  void instancesThatRaceWhileTheLogGrowsWriteEachRecordOnce(String kind) {
    try (ObjectStore store =
        kind.equals("s3") ? new S3Store(TestS3.client(), TestS3.newBucket() + "/a/b") : store()) {
      ExecutorService instances = Executors.newFixedThreadPool(3);
      List<CompletableFuture<Archiver.Pass>> passes = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        topic.publish(orders.moreCommits(1));
        passes.add(CompletableFuture.supplyAsync(() -> archive(store), instances));
        passes.get(Math.max(0, i - 2)).join();
      }
      instances.shutdown();

      assertThat(passes.stream().mapToLong(pass -> pass.join().records()).sum())
          .isEqualTo(topic.records().size());
      assertThat(passes).allMatch(pass -> pass.join().faults().isEmpty());
      assertHolds(store, orders, odd);
    }
  }

  @Test
  void aLostOrDamagedNoteOfProgressCostsOnlyTime() throws IOException {
    archive(store());
    topic.expire();
    topic.publish(orders.moreCommits(1));
    archive(store());
    Files.writeString(folder.resolve("progress.json"), "{\"tables\":{\"t\":null}}");
    topic.publish(orders.moreCommits(1));

    assertThat(archive(store()).records()).isEqualTo(2);
    assertHolds(store(), orders, odd);
  }

  @Test
  void recordsThatExpiredUnreadAreReportedUntilTheyAreRestoredAndTheRestIsKept() {
    ObjectStore other = new LocalStore(folder.resolve("other"));
    archive(store());
    archive(other);
    archive(topic.publish(orders.moreCommits(1)), other);
    topic.expire();
    topic.publish(orders.moreCommits(1));

    assertThat(archive(store()).records()).isEqualTo(2);
    assertThat(archive(store()).faults())
        .singleElement()
        .asString()
        .contains("records 6 to 7 left the topic");
    assertThat(topic.baselinesAsked()).containsExactly(orders.table());

    Archive.open(store())
        .folder(orders.table())
        .create(Archive.open(other).folder(orders.table()).read(6));
    assertThat(archive(store()).faults()).isEmpty();
  }

  @Test
  void lastRecordsThatExpiredUnreadAreReportedUntilAcceptedAndABaselineIsAskedForOnce() {
    archive(store());
    SyntheticTable newer = SyntheticTable.ofCommits("newer", 1);
    topic.publish(orders.moreCommits(1)).publish(odd.drop()).publish(newer).expire();
    List<LostRecords> lost =
        List.of(
            new LostRecords(orders.table(), 6, 7),
            new LostRecords("newer", 1, 3),
            new LostRecords(odd.table(), 4, 4));

    assertThat(archive(store()).lost()).isEqualTo(lost);
    assertThat(archive(store()).lost()).isEqualTo(lost);
    topic.publish(orders.baseline(3));
    Archiver.Pass pass = archive(store());

    assertThat(pass.lost()).isEqualTo(lost);
    assertThat(pass.records()).isEqualTo(5);
    assertThat(topic.baselinesAsked()).containsExactly(orders.table(), "newer");
    store().create("losses/" + TableFolder.nameFor(odd.table()) + "_4_4.accepted", new byte[0]);
    assertThat(archive(store()).lost()).isEqualTo(lost.subList(0, 2));
  }

  @Test
  void whatExpiredBeforeTheFirstPassIsNoFaultButATableWithoutRecordsGetsABaseline() {
    topic.expire();
    topic.publish(orders.baseline(2));

    assertThat(archive(store()).faults()).isEmpty();
    assertThat(archive(store()).faults()).isEmpty();
    assertThat(topic.baselinesAsked()).containsExactly(odd.table());
  }

  @Test
  void aTopicThatWasCreatedAnewUnderTheSameIdIsReadFromItsStart() {
    archive(MemoryTopic.withZeroId().publish(orders).publish(odd), store());
    List<byte[]> values = orders.moreCommits(6).values();
    MemoryTopic anew = MemoryTopic.withZeroId().add(orders.table(), values.subList(5, 13));

    assertThat(archive(anew, store()).records()).isEqualTo(8);
    assertThat(archive(anew.add(orders.table(), values.subList(13, 17)), store()).faults())
        .isEmpty();
    assertHolds(store(), orders, odd);
  }

  @Test
  void aFeedThatMovedToAnotherKafkaGoesOn() {
    archive(store());
    MemoryTopic mirror = new MemoryTopic().publish(odd).publish(orders.moreCommits(1));
    assertThat(archive(mirror, store()).records()).isEqualTo(2);

    MemoryTopic restored = new MemoryTopic().publish(odd).publish(orders);
    restored.expire();
    assertThat(archive(restored, store()).faults()).isEmpty();
    assertThat(archive(restored.publish(odd.moreCommits(1)), store()).records()).isEqualTo(2);
    assertHolds(store(), orders, odd);
  }

  @Test
  void ofTwoFeedsThatStartTogetherOnlyOneGetsTheArchive() {
    MemoryTopic second = new MemoryTopic().publish(SyntheticTable.ofCommits("elsewhere", 1));
    Archive.create(store()).claim(topic.partitions().get(0).id());

    assertThatThrownBy(() -> archive(second, store()))
        .hasMessageContaining("belongs to another feed");
    assertThat(archive(store()).faults()).isEmpty();
    assertThatThrownBy(() -> archive(second, store()))
        .hasMessageContainingAll("none of this feed's tables", "Two feeds cannot share");
    assertThat(Archive.open(store()).names()).doesNotContain("elsewhere");
  }

  @Test
  void aBrokenChainIsNeitherArchivedNorSignedAndHoldsUpNoOtherTable() {
    archive(store());
    List<byte[]> forked = new SyntheticTable().at(1).discover().moreCommits(3).values();
    topic.add(orders.table(), forked.subList(5, 7)).publish(odd.moreCommits(1));

    for (int pass = 0; pass < 2; pass++) {
      assertThat(archive(store()).faults())
          .singleElement()
          .asString()
          .contains("record 6", "does not continue record 5");
      assertHolds(store(), orders, odd);
    }
  }

  @Test
  void aFeedThatStartedAfreshIsNotMixedIntoTheArchive() {
    archive(store());
    MemoryTopic afresh =
        new MemoryTopic().publish(new SyntheticTable().at(1).discover().moreCommits(4));

    assertThatThrownBy(() -> archive(afresh, store()))
        .hasMessageContainingAll("belongs to another feed", "record 1 of lake.db.orders");
    store().replace("progress.json", "{}".getBytes(UTF_8));
    assertThatThrownBy(() -> archive(afresh, store())).hasMessageContaining("needs a new archive");
    assertHolds(store(), orders, odd);
  }

  @Test
  void avroRecordsComeWithTheSchemaThatWroteThem() {
    SyntheticTable avro =
        new SyntheticTable("avro", AvroEncoder.singleObject()).discover().moreCommits(1);
    SyntheticTable framed =
        new SyntheticTable("framed", AvroEncoder.confluent(() -> 7)).discover().moreCommits(1);
    topic.publish(avro).publish(framed);

    archive(store());

    assertHolds(store(), orders, odd, avro, framed);
    assertThat(folder.resolve("schemas/" + AvroSchema.id() + ".avsc"))
        .hasContent(AvroSchema.text());
  }

  @Test
  void aStoreThatOverwritesIsRefused() {
    ObjectStore careless =
        new Crashing(store(), new AtomicInteger(Integer.MAX_VALUE)) {
          @Override
          public boolean create(String key, byte[] bytes) {
            replace(key, bytes);
            return true;
          }
        };

    assertThatThrownBy(() -> Archive.create(careless)).hasMessageContaining("If-None-Match");
  }

  @Test
  void checkpointsKeptElsewhereAreCopiedToTheArchiveAndNeedNone() {
    CheckpointSeries vault = new CheckpointSeries(new LocalStore(folder.resolve("vault")));
    Signer signer = new Signer(vault, keys.signing(), Clock.systemUTC());
    Archiver archiver = new Archiver(topic, new AnyFormatDecoder());

    assertThat(archiver.checkpoint(signer).checkpoint().listed().tables())
        .containsOnlyKeys(orders.table(), odd.table());
    topic.publish(orders.moreCommits(1));
    archiver.archive(Archive.create(store()), WriterSchemas.BUILT_IN, Optional.of(signer));

    assertThat(vault.numbers())
        .containsExactly(1L, 2L)
        .isEqualTo(Archive.open(store()).checkpoints().numbers());
    assertHolds(store(), orders, odd);
    Signer tomorrow =
        new Signer(vault, keys.signing(), Clock.offset(Clock.systemUTC(), Duration.ofHours(25)));
    assertThat(archiver.checkpoint(signer).checkpoint().number()).isEqualTo(2);
    assertThat(archiver.checkpoint(tomorrow).checkpoint().number()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void droppedTablesLeaveTheCheckpointsAndStaySigned(boolean withArchive) {
    CheckpointSeries series = Archive.create(store()).checkpoints();
    Signer signer = new Signer(series, keys.signing(), Clock.systemUTC());
    Archiver archiver = new Archiver(topic, new AnyFormatDecoder(), topic);
    Supplier<Checkpoint> pass =
        () -> {
          topic.publish(orders.moreCommits(1));
          Archiver.Pass done = withArchive ? archive(store()) : archiver.checkpoint(signer);
          assertThat(done.faults()).isEmpty();
          return done.checkpoint();
        };
    List<SyntheticTable> dropped =
        IntStream.range(0, withArchive ? 50 : 2000)
            .mapToObj(number -> SyntheticTable.ofCommits("lake.tmp.t" + number, 1).drop())
            .toList();
    dropped.forEach(topic::publish);

    assertThat(pass.get().listed().tables()).hasSize(dropped.size() + 2);
    topic.expire();
    assertThat(pass.get().stored()).hasSizeLessThan(700);

    SyntheticTable back = dropped.get(0);
    topic.publish(back.create("another").commit(99, "+new"));
    assertThat(pass.get().listed().tables())
        .containsOnlyKeys(orders.table(), odd.table(), back.table());

    topic.publish(back.drop());
    dropped.subList(1, dropped.size() / 4).forEach(t -> topic.publish(t.create("other").drop()));
    Checkpoint fifth = Stream.generate(pass).limit(5).toList().get(4);
    assertThat(fifth.listed().tables()).containsOnlyKeys(orders.table(), odd.table());
    Attestation signed =
        Attestation.of(series, List.of(keys.verifying()), Optional.empty(), table -> true);
    for (SyntheticTable table : dropped) {
      assertThat(signed.of(table.table()))
          .last()
          .matches(witness -> table.end().hash().equals(witness.hash()));
    }
    if (withArchive) {
      assertHolds(store(), dropped.toArray(SyntheticTable[]::new));
    }
  }

  @Test
  void aBreakThatAnOperatorChoseDoesNotEndTheArchive() {
    archive(store());
    ChainHead before = orders.end();
    byte[] next = orders.moreCommits(1).values().get((int) before.sequence());
    byte[] afterBreak =
        new String(next, UTF_8).replace(before.hash(), ChainLink.LOST_HASH).getBytes(UTF_8);
    topic.add(orders.table(), List.of(afterBreak));

    assertThat(afterBreak).isNotEqualTo(next);
    assertThat(archive(store()).faults()).isEmpty();
    assertThat(Archive.open(store()).table(orders.table()).head())
        .contains(ChainHead.of(before.sequence() + 1, afterBreak));
  }

  private ObjectStore store() {
    return new LocalStore(folder);
  }

  private Archiver.Pass archive(ObjectStore store) {
    return archive(topic, store);
  }

  private Archiver.Pass archive(MemoryTopic log, ObjectStore store) {
    Archive archive = Archive.create(store);
    return new Archiver(log, new AnyFormatDecoder(), log)
        .archive(
            archive,
            WriterSchemas.BUILT_IN,
            Optional.of(new Signer(archive.checkpoints(), keys.signing(), Clock.systemUTC())));
  }

  /**
   * Reading from the first record hands over all of every segment, so an overlap would show as a
   * repeat.
   */
  private void assertHolds(ObjectStore store, SyntheticTable... stories) {
    Archive archive = Archive.open(store);
    Attestation signed =
        Attestation.of(
            archive.checkpoints(), List.of(keys.verifying()), Optional.empty(), table -> true);
    assertThat(signed.faults()).isEmpty();
    for (SyntheticTable story : stories) {
      List<byte[]> values = new ArrayList<>();
      archive.table(story.table()).read(1, record -> values.add(record.value()));
      assertThat(values).containsExactlyElementsOf(story.values());
      assertThat(archive.checkpoints().newest().orElseThrow().progress().tables())
          .containsEntry(story.table(), ChainHead.of(values.size(), values.get(values.size() - 1)));
    }
  }

  /** Dies for good after so many steps, where each write has one step before it and one after. */
  private static class Crashing implements ObjectStore {
    private final ObjectStore store;
    private final AtomicInteger stepsLeft;

    Crashing(ObjectStore store, AtomicInteger stepsLeft) {
      this.store = store;
      this.stepsLeft = stepsLeft;
    }

    @Override
    public boolean create(String key, byte[] bytes) {
      step();
      boolean created = store.create(key, bytes);
      step();
      return created;
    }

    @Override
    public void replace(String key, byte[] bytes) {
      step();
      store.replace(key, bytes);
      step();
    }

    @Override
    public Optional<byte[]> read(String key, int maxBytes) {
      return store.read(key, maxBytes);
    }

    @Override
    public List<String> list(String name) {
      return store.list(name);
    }

    @Override
    public String locate(String key) {
      return store.locate(key);
    }

    private void step() {
      if (stepsLeft.decrementAndGet() < 0) {
        throw new RetryLaterException("crashed");
      }
    }
  }
}
