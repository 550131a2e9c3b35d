package io.snapfeed.archive;

import static io.snapfeed.testing.log.Tampering.replace;
import static io.snapfeed.testing.log.Tampering.rewrite;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.archive.store.LocalStore;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.Witness;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerificationTest {
  private static final RecordDecoder DECODER = new AnyFormatDecoder();
  private static final String ORDERS = SyntheticTable.NAME;

  private final SigningKey.Pair keys = SigningKey.generate();
  private final SyntheticTable other = SyntheticTable.ofCommits("lake.db.other", 1);

  /** Nine records, signed after the fifth and the ninth. */
  private List<byte[]> values;

  private Archive archive;
  private Checkpoint last;

  @TempDir private Path folder;

  @BeforeEach
  void archiveAndSignTwice() {
    archive = Archive.create(new LocalStore(folder));
    SyntheticTable orders = SyntheticTable.ofCommits(ORDERS, 2);
    MemoryTopic topic = new MemoryTopic().publish(other);
    for (int more : List.of(0, 2)) {
      last =
          new Archiver(topic.publish(orders.moreCommits(more)), DECODER)
              .archive(
                  archive,
                  WriterSchemas.BUILT_IN,
                  Optional.of(new Signer(archive.checkpoints(), keys.signing(), Clock.systemUTC())))
              .checkpoint();
    }
    values = orders.values();
  }

  @Test
  void anUntouchedLogPasses() {
    Verification verification = verify(/* withArchive= */ true, signed());

    assertThat(verification.faults()).isEmpty();
    assertThat(verification.verdicts())
        .containsExactly(
            new Verification.Verdict(ORDERS, 1, 9, 9, null),
            new Verification.Verdict(other.table(), 1, 3, 3, null));
  }

  @Test
  void aChangeToAnyByteOfAnyRecordIsCaught() {
    Attestation signed = signed();
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      byte[] value = values.get(i % values.size());
      int at = random.nextInt(value.length);
      value[at] ^= 1;
      assertThat(faults(verify(/* withArchive= */ false, signed)))
          .as("byte %d of record %d", at, i % values.size() + 1)
          .isNotEmpty();
      value[at] ^= 1;
    }
  }

  @Test
  void aChangedByteIsPinnedToItsRecordWithoutCheckpoints() {
    values.set(3, replace(values.get(3), "\"a2\"", "\"x2\""));

    assertCaught(
        Attestation.NONE, 4, "record 4, at offset 3, does not have the hash that record 5 names");
  }

  @Test
  void aDroppedRecordIsCaught() {
    values.remove(3);

    assertCaught(Attestation.NONE, 4, "record 4 is missing");
  }

  @Test
  void aHoleHidesNeitherAChangeAfterItNorACutTail() {
    values.remove(2);
    values.remove(7);
    assertCaught(signed(), 3, "Also, the log ends at record 8");

    values.set(4, replace(values.get(4), "\"changed_at_ms\":", "\"changed_at_ms\":1"));
    assertCaught(signed(), 3, "Also, record 6, at offset 4, does not have the hash");
  }

  @Test
  void aBreakAfterALostCursorIsNotCalledAChange() {
    String hash = ChainHead.of(8, values.get(7)).hash();
    values.set(8, replace(values.get(8), hash, ChainLink.LOST_HASH));

    assertCaught(Attestation.NONE, 9, "when it has lost a table's cursor");
  }

  @Test
  void aDroppedFirstRecordIsCaughtUnlessRetentionIsAllowedFor() {
    values.remove(0);

    assertCaught(Attestation.NONE, 1, "records before 2 are missing");
    Verification lenient = new Verification(DECODER, signed(), /* startMayBeGone= */ true);
    topic().forEach(lenient::checkPublished);
    assertThat(faults(lenient)).isEmpty();
  }

  @Test
  void swappedRecordsAreCaught() {
    Collections.swap(values, 3, 4);

    assertCaught(Attestation.NONE, 4, "missing or out of order");
  }

  @Test
  void aRepeatedRecordIsCaught() {
    values.add(4, values.get(3));

    assertCaught(Attestation.NONE, 4, "record 4 is repeated");
  }

  @Test
  void aCutTailIsCaughtByACheckpointOrTheArchiveButNotByTheChain() {
    values.subList(7, 9).clear();

    assertThat(faults(verify(/* withArchive= */ false, Attestation.NONE))).isEmpty();
    assertCaught(signed(), 8, "checkpoint 2 lists record 9");
    assertThat(faults(verify(/* withArchive= */ true, Attestation.NONE)))
        .singleElement()
        .asString()
        .contains("has lost its newest records");
  }

  @Test
  void aRewrittenChainIsCaughtByACheckpointOrTheArchiveButNotByTheChain() {
    rewrite(values, 7, value -> replace(value, "\"a4\"", "\"x4\""));

    assertThat(faults(verify(/* withArchive= */ false, Attestation.NONE))).isEmpty();
    assertCaught(signed(), 6, "rewritten somewhere from record 6");
    assertThat(faults(verify(/* withArchive= */ true, Attestation.NONE)))
        .singleElement()
        .asString()
        .contains("the archive gives it");
  }

  @Test
  void theFeedsOwnEndNamesLostRecordsAndVouchesForTheLast() {
    TableEnd end = new TableEnd(Witness.of("the cursor", ChainHead.of(9, values.get(8))), true);
    assertThat(faultsExpecting(end, false)).isEmpty();

    values.set(8, replace(values.get(8), "\"c4\"", "\"x4\""));
    assertThat(faultsExpecting(end, false))
        .singleElement()
        .asString()
        .contains("record 9", "the cursor");

    values.clear();
    assertThat(faultsExpecting(end, true))
        .singleElement()
        .asString()
        .contains("records 1 to 9", "are lost");
    TableEnd dropped = new TableEnd(end.last(), /* live= */ false);
    assertThat(faultsExpecting(dropped, true)).isEmpty();
    assertThat(faultsExpecting(dropped, false)).hasSize(1);
  }

  @Test
  void partsThatDoNotFitAreCaughtThoughTheChainHolds() {
    rewrite(values, 2, value -> replace(value, "\"part\":1", "\"part\":2"));
    assertCaught(Attestation.NONE, 3, "where part 1 belongs");

    rewrite(
        values,
        2,
        value ->
            replace(
                replace(value, "\"part\":2", "\"part\":1"), "\"size_bytes\":", "\"size_bytes\":7"));
    assertCaught(Attestation.NONE, 3, "not those that its counts state");
  }

  @Test
  void aWholeTableRemovedIsCaught() {
    values.clear();
    assertCaught(signed(), 1, "The table was removed");

    Scratch.delete(folder.resolve("tables").resolve(TableFolder.nameFor(ORDERS)));
    assertThat(faults(verify(/* withArchive= */ true, signed())))
        .singleElement()
        .asString()
        .contains("The table was removed");
  }

  @Test
  void theWrongKeyIsCaughtAndAChangeOfKeysIsNot() {
    SigningKey.Pair next = SigningKey.generate();
    assertThat(attest(Optional.empty(), next.verifying()).faults())
        .singleElement()
        .asString()
        .contains("00001.checkpoint is not signed by the given key");

    archive
        .checkpoints()
        .create(
            Checkpoint.after(
                Optional.of(last), last.listed(), null, Instant.now(), next.signing()));
    assertThat(signed().faults())
        .singleElement()
        .asString()
        .contains("00003.checkpoint is not signed");
    assertThat(attest(Optional.empty(), keys.verifying(), next.verifying()).faults()).isEmpty();
  }

  @Test
  void aChangedMissingOrReplacedCheckpointIsCaught() throws IOException {
    Path first = Path.of(archive.checkpoints().locate(1));

    Files.write(first, replace(Files.readAllBytes(first), "\"sequence\":5", "\"sequence\":4"));
    assertThat(signed().faults()).singleElement().asString().contains("the checkpoint was changed");
    Files.write(
        first,
        Checkpoint.after(Optional.empty(), last.listed(), null, Instant.EPOCH, keys.signing())
            .stored());
    assertThat(signed().faults()).singleElement().asString().contains("was replaced");
    Files.writeString(first, "{\"tables\":");
    assertThat(signed().faults()).singleElement().asString().contains(first + " is corrupt");
    Files.delete(first);
    assertThat(signed().faults()).singleElement().asString().contains(first + " is missing");
  }

  @Test
  void aSeriesCutShortIsCaughtOnlyByAHashKeptElsewhere() throws IOException {
    assertThat(attest(Optional.of(last.hash()), keys.verifying()).faults()).isEmpty();
    Files.delete(Path.of(archive.checkpoints().locate(2)));

    assertThat(signed().faults()).isEmpty();
    assertThat(attest(Optional.of(last.hash()), keys.verifying()).faults())
        .singleElement()
        .asString()
        .contains("cut short");
  }

  @Test
  void theArchiveCoversWhatRetentionRemovedAndADamagedSegmentIsNamed() throws IOException {
    values.subList(0, 7).clear();
    assertThat(faults(verify(/* withArchive= */ true, signed()))).isEmpty();

    Path second = Path.of(archive.folder(ORDERS).locate(6));
    Files.write(second, Arrays.copyOf(Files.readAllBytes(second), 50));
    assertThat(faults(verify(/* withArchive= */ true, signed())))
        .singleElement()
        .asString()
        .contains(second + " is corrupt");
    Files.delete(second);
    assertThat(faults(verify(/* withArchive= */ true, signed())))
        .singleElement()
        .asString()
        .contains("records 6 to 7 are neither");
  }

  private Attestation signed() {
    return attest(Optional.empty(), keys.verifying());
  }

  private Attestation attest(Optional<String> knownHash, VerifyingKey... trusted) {
    return Attestation.of(archive.checkpoints(), List.of(trusted), knownHash, table -> true);
  }

  private List<StoredRecord> topic() {
    return new MemoryTopic().add(ORDERS, values).publish(other).records();
  }

  private Verification verify(boolean withArchive, Attestation attestation) {
    Verification verification = new Verification(DECODER, attestation, /* startMayBeGone= */ false);
    if (withArchive) {
      verification.checkArchive(archive, Optional.empty(), record -> {});
    }
    topic().forEach(verification::checkPublished);
    return verification;
  }

  private static List<Fault> faults(Verification verification) {
    return Stream.concat(
            verification.faults().stream(),
            verification.verdicts().stream()
                .map(Verification.Verdict::fault)
                .filter(Objects::nonNull))
        .toList();
  }

  private void assertCaught(Attestation attestation, long firstBadRecord, String phrase) {
    assertThat(faults(verify(/* withArchive= */ false, attestation)))
        .singleElement()
        .satisfies(
            fault -> {
              assertThat(fault.table()).isEqualTo(ORDERS);
              assertThat(fault.sequence()).isEqualTo(firstBadRecord);
              assertThat(fault.message()).contains(phrase);
            });
  }

  private List<Fault> faultsExpecting(TableEnd end, boolean startMayBeGone) {
    Verification verification = new Verification(DECODER, Attestation.NONE, startMayBeGone);
    verification.expect(ORDERS, end);
    topic().forEach(verification::checkPublished);
    return faults(verification);
  }
}
