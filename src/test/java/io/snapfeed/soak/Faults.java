package io.snapfeed.soak;

import static org.awaitility.Awaitility.await;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.soak.FaultyProxy.Fault;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestReceiver;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartitionInfo;

/** Everything that goes wrong in a soak. Each fault lasts a while and is then mended. */
final class Faults {
  private static final Duration SHORT = Duration.ofSeconds(8);

  /** Past the group's session and the brokers'. */
  private static final Duration LONG = Duration.ofSeconds(15);

  private final Map<String, Action> actions = new LinkedHashMap<>();
  private final Random random;

  interface Action {
    /** Returns a remark for the report. */
    String run() throws Exception;
  }

  Faults(
      Random random,
      Instances instances,
      Cluster cluster,
      KafkaAccess kafka,
      FaultyProxy catalog,
      FaultyProxy store,
      TestReceiver receiver) {
    this.random = random;
    actions.put("kill -9 of an instance", () -> restart(instances, "KILL", LONG));
    actions.put("kill -9 and a quick restart", () -> restart(instances, "KILL", Duration.ZERO));
    actions.put("SIGTERM of an instance", () -> restart(instances, "TERM", SHORT));
    actions.put(
        "a pause of an instance",
        () -> {
          Snapfeed paused = instances.get(random.nextInt(2));
          paused.signal("STOP");
          sleep(LONG);
          paused.signal("CONT");
          return "";
        });
    actions.put(
        "kill -9 of a partition's leader",
        () -> withNodesDown(cluster, () -> cluster.kill(leaderOfEvents(kafka))));
    actions.put(
        "kill -9 of the controller",
        () -> withNodesDown(cluster, () -> cluster.kill(controller(kafka))));
    actions.put(
        "a restart of a broker",
        () -> withNodesDown(cluster, () -> cluster.stop(random.nextInt(Cluster.NODES))));
    actions.put("kill -9 of all brokers", () -> withNodesDown(cluster, cluster::close));
    actions.put(
        "a receiver that fails",
        () -> {
          receiver.answers((call, exchange) -> 503);
          sleep(SHORT);
          receiver.answers((call, exchange) -> 204);
          return "";
        });
    for (Fault fault : EnumSet.complementOf(EnumSet.of(Fault.NONE))) {
      if (fault != Fault.EXPIRED_S3_TOKEN) {
        actions.put("catalog: " + fault, () -> spoil(catalog, fault));
      }
      if (fault != Fault.EXPIRED_OAUTH_TOKEN) {
        actions.put("store: " + fault, () -> spoil(store, fault));
      }
    }
  }

  /** Also fills this file system, which must be small and hold nothing but the data directories. */
  void allowFullDisk(Path disk) {
    actions.put(
        "a full disk",
        () -> {
          Path filler = disk.resolve("filler");
          long deadline = System.nanoTime() + 2 * LONG.toNanos();
          try (OutputStream out = Files.newOutputStream(filler)) {
            while (System.nanoTime() < deadline) {
              try {
                out.write(new byte[4096]);
              } catch (IOException full) {
                sleep(Duration.ofMillis(50));
              }
            }
            return Files.getFileStore(disk).getUsableSpace() + " bytes were free";
          } finally {
            Files.delete(filler);
          }
        });
  }

  /** Each fault once. */
  List<Map.Entry<String, Action>> shuffled() {
    List<Map.Entry<String, Action>> round = new ArrayList<>(actions.entrySet());
    Collections.shuffle(round, random);
    return round;
  }

  private String restart(Instances instances, String signal, Duration absence)
      throws InterruptedException {
    int number = random.nextInt(2);
    instances.get(number).signal(signal);
    int status = instances.get(number).status();
    sleep(absence);
    instances.start(number);
    Endpoint.ready(instances.get(number));
    return "status " + status;
  }

  private static String withNodesDown(Cluster cluster, TakeDown takeDown) throws Exception {
    takeDown.run();
    sleep(LONG);
    cluster.startStopped();
    return "";
  }

  private interface TakeDown {
    void run() throws Exception;
  }

  private String spoil(FaultyProxy proxy, Fault fault) throws InterruptedException {
    proxy.spoil(fault, random.nextBoolean() ? 1 : 0.4);
    sleep(SHORT);
    return proxy.heal() + " requests";
  }

  private int leaderOfEvents(KafkaAccess kafka) {
    return ask(
        kafka,
        admin -> {
          List<TopicPartitionInfo> partitions =
              KafkaAccess.result(
                      admin.describeTopics(List.of(kafka.topics().events())).allTopicNames())
                  .get(kafka.topics().events())
                  .partitions();
          return partitions.get(random.nextInt(partitions.size())).leader().id();
        });
  }

  private static int controller(KafkaAccess kafka) {
    return ask(
        kafka, admin -> KafkaAccess.result(admin.describeMetadataQuorum().quorumInfo()).leaderId());
  }

  /** The cluster may still be recovering from the fault before. */
  private static int ask(KafkaAccess kafka, ToIntFunction<Admin> question) {
    try (Admin admin = kafka.admin()) {
      return await()
          .atMost(Snapfeed.PATIENCE)
          .ignoreExceptions()
          .until(() -> question.applyAsInt(admin), node -> node >= 0);
    }
  }

  static void sleep(Duration length) throws InterruptedException {
    Thread.sleep(length.toMillis());
  }
}
