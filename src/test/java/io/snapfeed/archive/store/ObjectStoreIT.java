package io.snapfeed.archive.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.testing.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. */
class ObjectStoreIT {
  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"disk", "s3"})
  void anObjectIsCreatedOnceAndReplacedAtWill(String kind) {
    try (ObjectStore store = open(kind)) {
      assertThat(store.read("a/b", 10)).isEmpty();
      assertThat(store.create("a/b", new byte[] {1})).isTrue();
      assertThat(store.create("a/b", new byte[] {2})).isFalse();
      assertThat(store.read("a/b", 10).orElseThrow()).containsExactly(1);
      store.replace("a/b", new byte[] {3, 4});
      assertThat(store.read("a/b", 2).orElseThrow()).containsExactly(3, 4);
      assertThatThrownBy(() -> store.read("a/b", 1))
          .isInstanceOf(CorruptLogException.class)
          .hasMessageContainingAll(store.locate("a/b"), "limit of 1 bytes");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk", "s3"})
  void aListingHasAFoldersOwnChildrenInOrder(String kind) {
    try (ObjectStore store = open(kind)) {
      List.of("t/b/1", "t/b/2", "t/a", "top").forEach(key -> store.create(key, new byte[0]));

      assertThat(store.list("")).containsExactly("t", "top");
      assertThat(store.list("t")).containsExactly("a", "b");
      assertThat(store.list("none")).isEmpty();
    }
  }

  @Test
  void aPlaceThatCannotBeUsedIsNamed() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    assertThatThrownBy(() -> new LocalStore(file).create("a", new byte[0]))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining(file + " is not a folder");
    try (ObjectStore store = new S3Store(TestS3.client(), "s3://no-such-bucket")) {
      assertThatThrownBy(() -> store.read("a", 1))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContaining("s3://no-such-bucket/a");
    }
  }

  private ObjectStore open(String kind) {
    return kind.equals("s3")
        ? new S3Store(TestS3.client(), TestS3.newBucket() + "/prefix")
        : new LocalStore(folder.resolve("new"));
  }
}
