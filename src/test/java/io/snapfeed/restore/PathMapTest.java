package io.snapfeed.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathMapTest {
  @ParameterizedTest
  @CsvSource({
    "s3://lake/t=s3://replica/u, s3://lake/t/data/a, s3://replica/u/data/a",
    "s3://lake/t/=s3://replica/u/, s3a://lake/t/data/a, s3://replica/u/data/a",
    "s3a://lake/t=/backup, s3://lake/t/a+b%20.parquet, /backup/a+b%20.parquet",
    "/lake=file:///backup, file:/lake/a, /backup/a",
    "/=/mnt/old, file:///lake/a, /mnt/old/lake/a",
    "s3://lake/t/day=1=s3://replica/day=2, s3://lake/t/day=1/a, s3://replica/day=2/a",
    "s3://lake/t/a=/one-file, s3://lake/t/a, /one-file",
    "s3://lake/t=s3://lake/t, s3a://lake/t/a, s3a://lake/t/a",
    "s3://lake/t=/backup, s3://lake/t2/a,"
  })
  void aMappingTakesWholeFoldersInAnySpelling(String mapping, String logged, String place) {
    assertThat(PathMap.parse(List.of(mapping)).placesOf(logged))
        .isEqualTo(Stream.ofNullable(place).toList());
  }

  @Test
  void theLongestComesFirstAndThenTheOrderGiven() {
    PathMap map = PathMap.parse(List.of("/a=/x", "/a=/y", "/a/b=/z", "/c=/w"));

    assertThat(map.placesOf("/a/b/f")).containsExactly("/z/f", "/x/b/f", "/y/b/f");
  }

  @Test
  void noPathLeadsOutOfTheTarget() {
    PathMap map = PathMap.parse(List.of("s3://lake=/backup"));

    assertThatThrownBy(() -> map.placesOf("s3://lake/../etc/passwd"))
        .hasMessageContaining("would lead out of /backup");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a", "=/b", "/a=", "/a=/b=/c", "s3://a/day=1=backup"})
  void anUnclearArgumentIsRefused(String argument) {
    assertThatThrownBy(() -> PathMap.parse(List.of(argument)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("OLD=NEW");
  }
}
