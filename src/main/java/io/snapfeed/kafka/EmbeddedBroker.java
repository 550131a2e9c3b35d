package io.snapfeed.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A single Kafka broker in this process, on loopback. It resumes from the log in its folder. */
public final class EmbeddedBroker implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int NODE = 1;

  private final KafkaRaftServer server;
  private final int port;

  private EmbeddedBroker(KafkaRaftServer server, int port) {
    this.server = server;
    this.port = port;
  }

  /** Returns once the broker accepts clients. Port 0 takes any free port. */
  public static EmbeddedBroker start(Path folder, int port) {
    return start(folder, port, Map.of());
  }

  /** As {@link #start(Path, int)}, with broker properties that replace the defaults. */
  public static EmbeddedBroker start(Path folder, int port, Map<String, String> overrides) {
    int clientPort;
    int controllerPort;
    try (ServerSocket clients = bind(port);
        ServerSocket controller = bind(0)) {
      clientPort = clients.getLocalPort();
      controllerPort = controller.getLocalPort();
    } catch (IOException e) {
      throw new ActionRequiredException(
          String.format(
              "Cannot start the embedded broker: port %s on %s is not free (%s). Stop the program"
                  + " that uses the port, choose another port with --set broker.port=N, or use a"
                  + " running Kafka with --kafka.",
              port, HOST, e.getMessage()),
          e);
    }
    try {
      format(folder);
      Map<String, String> config = config(folder, clientPort, controllerPort);
      config.putAll(overrides);
      KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(config, false), Time.SYSTEM);
      server.startup();
      return new EmbeddedBroker(server, clientPort);
    } catch (Exception e) {
      throw new ActionRequiredException(
          "Cannot start the embedded broker in " + folder + ": " + SnapfeedException.rootMessage(e),
          e);
    }
  }

  /** The address of an embedded broker on this port. */
  public static String address(int port) {
    return HOST + ":" + port;
  }

  public String address() {
    return address(port);
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static ServerSocket bind(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  /** Formats beside the folder and renames, so that a kill leaves it either whole or absent. */
  private static void format(Path folder) throws Exception {
    if (Files.exists(folder.resolve("meta.properties"))) {
      return;
    }
    Path parent = Files.createDirectories(requireNonNull(folder.toAbsolutePath().getParent()));
    Path fresh = Files.createTempDirectory(parent, "formatting-");
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(NODE)
        .setClusterId(Uuid.randomUuid().toString())
        .setDirectories(List.of(fresh.toString()))
        .setMetadataLogDirectory(fresh.toString())
        .setControllerListenerName("CONTROLLER")
        .run();
    Files.move(fresh, folder, StandardCopyOption.ATOMIC_MOVE);
  }

  private static Map<String, String> config(Path folder, int port, int controllerPort) {
    Map<String, String> config = new HashMap<>();
    config.put("process.roles", "broker,controller");
    config.put("node.id", Integer.toString(NODE));
    config.put("log.dirs", folder.toAbsolutePath().toString());
    config.put(
        "listeners", "CLIENT://" + address(port) + ",CONTROLLER://" + address(controllerPort));
    config.put("listener.security.protocol.map", "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT");
    config.put("inter.broker.listener.name", "CLIENT");
    config.put("controller.listener.names", "CONTROLLER");
    config.put("controller.quorum.voters", NODE + "@" + address(controllerPort));
    config.put("auto.create.topics.enable", "false");
    for (String internal :
        List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
      config.put(internal + ".replication.factor", "1");
      config.put(internal + ".num.partitions", "1");
    }
    config.put("transaction.state.log.min.isr", "1");
    config.put("group.initial.rebalance.delay.ms", "0");
    // After a kill the broker may register again only once its old session has run out.
    config.put("broker.session.timeout.ms", "3000");
    config.put("broker.heartbeat.interval.ms", "200");
    // A lone broker has nobody to hand its partitions to.
    config.put("controlled.shutdown.enable", "false");
    config.put("log.cleaner.dedupe.buffer.size", Integer.toString(8 << 20));
    config.put("background.threads", "2");
    config.put("num.network.threads", "2");
    config.put("num.io.threads", "4");
    return config;
  }
}
