package io.snapfeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Ref;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileFoldTest {
  private final FileMultiset files = new FileMultiset();

  @ParameterizedTest
  @CsvSource({
    "SNAPSHOT_COMMITTED, main,  true,  true,  true",
    "SNAPSHOT_COMMITTED, audit, false, true,  false",
    "SNAPSHOT_COMMITTED,      , false, true,  false",
    "REF_UPDATED,        main,  true,  true,  true",
    "REF_UPDATED,        audit, false, false, false",
    "UNKNOWN,            main,  true,  true,  true",
    "METADATA_CHANGED,        , false, false, false"
  })
  void commitsListFilesAndOnlyFollowedBranchesFoldThem(
      EventType type, String ref, boolean followed, boolean listsFiles, boolean changesBranch) {
    Envelope envelope =
        Envelope.builder(type, null, "v1")
            .ref(ref == null ? null : Ref.branch(ref))
            .followed(followed)
            .build();

    assertThat(FileFold.listsFiles(envelope)).isEqualTo(listsFiles);
    assertThat(FileFold.changesBranch(envelope)).isEqualTo(changesBranch);
  }

  @ParameterizedTest
  @CsvSource({
    "false, 1, 1, true",
    "false, 1, 2, false",
    "false, 1,  , false",
    "true,  1, 2, true",
    "false,  , 2, true",
    "false,  ,  , true"
  })
  void aDifferenceAppliesOnlyToItsBaseAndAnInventoryToAnything(
      boolean reset, Long base, Long held, boolean applies) {
    Envelope envelope =
        Envelope.builder(EventType.REF_UPDATED, null, "v1")
            .reset(reset)
            .baseSnapshotId(base)
            .build();

    assertThat(FileFold.appliesTo(envelope, held)).isEqualTo(applies);
  }

  @Test
  void aRemovalTakesTheCopyWithItsSequenceNumberOrElseTheOldest() {
    apply(List.of(file(1), file(2), file(3), file(2)), List.of(), List.of());

    apply(List.of(), List.of(file(2)), List.of());
    assertThat(files.list()).containsExactly(file(1), file(3), file(2));
    apply(List.of(), List.of(file(9)), List.of());
    assertThat(files.list()).containsExactly(file(3), file(2));
  }

  @Test
  void anUpdateReplacesTheCopyThatItNames() {
    apply(List.of(file(1), file(2)), List.of(), List.of());
    apply(List.of(), List.of(), List.of(file(3).withPreviousDataSequenceNumber(2L)));

    assertThat(files.list()).containsExactly(file(1), file(3));
  }

  @Test
  void aFileThatIsNotLiveCannotBeRemoved() {
    ContentFile vector = file(1, 4L);
    files.add(vector);

    assertThat(files.remove(file(1, 40L), 1)).isFalse();
    assertThat(files.remove(vector, 1)).isTrue();
    assertThat(files.remove(vector, 1)).isFalse();
    assertThat(files.list()).isEmpty();
  }

  @Test
  void aCopyChangesAlone() {
    apply(List.of(file(1), file(2)), List.of(), List.of());
    FileMultiset copy = files.copy();
    copy.remove(file(1), 1);
    copy.add(file(1, 4L));

    assertThat(files.list()).containsExactly(file(1), file(2));
    assertThat(copy.without(files)).containsExactly(file(1, 4L));
  }

  private void apply(
      List<ContentFile> added, List<ContentFile> removed, List<ContentFile> updated) {
    FileFold.apply(new FileLists(added, removed, updated), files::remove, files::add);
  }

  private static ContentFile file(long dataSequenceNumber) {
    return file(dataSequenceNumber, null);
  }

  private static ContentFile file(long dataSequenceNumber, Long offset) {
    return new ContentFile(
        "x",
        Content.DATA,
        "parquet",
        0,
        Map.of(),
        10,
        1000,
        dataSequenceNumber,
        null,
        null,
        null,
        null,
        offset,
        null,
        null,
        null);
  }
}
