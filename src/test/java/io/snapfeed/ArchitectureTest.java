package io.snapfeed;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.publish.Publisher;
import io.snapfeed.service.MemoryBudget;
import java.time.Instant;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the table of packages in docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.snapfeed");

  @ParameterizedTest
  @CsvSource({
    "error, ''",
    "event, ''",
    "concurrent, ''",
    "memory, error",
    "value, error event",
    "settings, error",
    "codec, error event",
    "log, error event codec",
    "client, error event codec log",
    "history, error event log",
    "iceberg, error event concurrent memory settings history value",
    "feed, error event codec concurrent memory log history iceberg",
    "replay, error event codec concurrent memory log",
    "restore, error event codec concurrent log settings iceberg replay",
    "archive, error event codec concurrent log replay",
    "kafka.shards, error codec concurrent kafka",
    "kafka.topics, error event codec concurrent replay kafka",
    "kafka, error event codec concurrent log settings history feed replay",
    "kafka.follow, error event codec concurrent log kafka",
    "rows, error event codec concurrent memory settings log history value iceberg kafka",
    "triggers, error event codec concurrent settings replay kafka",
    "route, error event kafka",
    "views, error event codec concurrent log replay kafka",
    "wake, error event codec concurrent kafka",
    "web, error event codec memory replay kafka views",
    "demo, error iceberg"
  })
  void aPackageImportsOnlyThoseBeforeIt(String name, String allowed) {
    String[] packages =
        Stream.of((name + " " + allowed).split(" "))
            .map(own -> "io.snapfeed." + own + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("io.snapfeed." + name + "..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.snapfeed..").and(not(resideInAnyPackage(packages))))
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({
    "service, cli",
    "feed.poll, feed.watch",
    "kafka.shards, kafka.publish",
    "kafka.topics, kafka.publish",
    "kafka.shards, kafka.follow",
    "kafka.follow, kafka.publish",
    "rows.diff, kafka",
    "rows.layout, kafka",
    "rows.format, kafka",
    "rows.query, kafka",
    "kafka.topics, kafka.shards",
    "cli, feed",
    "cli, history",
    "cli, views",
    "cli, kafka.publish",
    "cli, kafka.shards"
  })
  void aPartDoesNotKnow(String part, String other) {
    noClasses()
        .that()
        .resideInAPackage("io.snapfeed." + part + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.snapfeed." + other + "..")
        .check(CLASSES);
  }

  @Test
  void triggersAndAlertsAreDecidedWithoutKafka() {
    noClasses()
        .that()
        .resideInAPackage("io.snapfeed.triggers")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.snapfeed.kafka..", "org.apache.kafka..")
        .check(CLASSES);
  }

  @Test
  void onlyTheServiceWiresAFeed() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.snapfeed.service")
        .should()
        .callConstructorWhere(
            target(owner(type(Engine.class).or(type(Feed.class)).or(type(Publisher.class)))))
        .check(CLASSES);
  }

  @Test
  void onlyTheBudgetAsksHowLargeTheHeapIs() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(MemoryBudget.class)
        .should()
        .callMethod(Runtime.class, "maxMemory")
        .check(CLASSES);
  }

  @Test
  void theFeedTellsTimeByTheClockThatItIsGiven() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.snapfeed.feed..",
            "io.snapfeed.kafka..",
            "io.snapfeed.web..",
            "io.snapfeed.service..")
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CLASSES);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            CLASSES.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.snapfeed.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theLogStandsWithoutIceberg() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.snapfeed.iceberg..",
            "io.snapfeed.demo..",
            "io.snapfeed.rows.diff",
            "io.snapfeed.service..",
            "io.snapfeed.cli.audit")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.iceberg..")
        .check(CLASSES);
  }

  @Test
  void theFeedAndReplayKnowNothingOfKafka() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.snapfeed.feed..",
            "io.snapfeed.replay..",
            "io.snapfeed.restore..",
            "io.snapfeed.iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(CLASSES);
  }

  @Test
  void planningUsesNoClockThreadOrFile() {
    noClasses()
        .that()
        .resideInAPackage("io.snapfeed.history..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.nio.file..",
            "java.net..",
            "java.time..",
            "java.util.concurrent..",
            "org.slf4j..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, Thread.class, Random.class)
        .check(CLASSES);
  }
}
