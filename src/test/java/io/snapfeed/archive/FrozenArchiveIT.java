package io.snapfeed.archive;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.archive.store.LocalStore;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.Json;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release must open the archive in {@code frozen/format-1}, which is never written again. The
 * feed made it from real commits in two runs, one in JSON and one in Avro. The expected files are
 * those that Iceberg's library listed.
 */
class FrozenArchiveIT {
  private static final Path FROZEN = Path.of("src/test/resources/frozen/format-1").toAbsolutePath();
  private static final Path ARCHIVE = FROZEN.resolve("archive");
  private static final String TABLE = "lake.db.orders";
  private static final String LAST_CHECKPOINT =
      "f5471b5d12dc54a29ba90f42011bf61079c851dc445b841587d915d814b973fe";

  @TempDir private Path folder;

  @Test
  void itsChainAndSignaturesHold() {
    Archive archive = Archive.open(new LocalStore(ARCHIVE));
    Attestation signed =
        Attestation.of(
            archive.checkpoints(),
            List.of(VerifyingKey.load(FROZEN.resolve("archive.pub"))),
            Optional.of(LAST_CHECKPOINT),
            table -> true);
    Verification verification =
        new Verification(new AnyFormatDecoder(), signed, /* startMayBeGone= */ false);

    verification.checkArchive(archive, Optional.empty(), record -> {});

    assertThat(verification.faults()).isEmpty();
    assertThat(verification.verdicts())
        .containsExactly(new Verification.Verdict(TABLE, 1, 11, 11, null));
    assertThat(archive.progress().tables().get(TABLE).sequence()).isEqualTo(11);
    assertThat(archive.table(TABLE).landmarks()).hasSize(1);
  }

  @Test
  void itReplaysToItsFirstSnapshotAndToItsEnd() throws IOException {
    assertThat(replay("--snapshot", "8620636499659399258"))
        .containsExactly("eu/1.parquet", "größe/3.parquet", "us/2.parquet");
    assertThat(replay())
        .containsExactly("apac/6.parquet", "eu/1.parquet", "größe/3.parquet", "vectors.puffin");
  }

  private List<String> replay(String... point) throws IOException {
    String files =
        Snapfeed.run(folder, "replay", TABLE, "--archive", ARCHIVE, "--json", List.of(point))
            .result();
    List<String> paths = new ArrayList<>();
    for (String line : files.lines().toList()) {
      paths.add(Json.MAPPER.readTree(line).get("path").asText().replaceFirst(".*/data/", ""));
    }
    return paths;
  }
}
