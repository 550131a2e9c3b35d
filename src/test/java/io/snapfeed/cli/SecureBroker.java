package io.snapfeed.cli;

import static org.awaitility.Awaitility.await;

import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.testing.SelfSigned;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;

/** A real broker that takes only TLS and SASL, and denies whatever no ACL allows. */
final class SecureBroker implements AutoCloseable {
  static final String STORE_PASSWORD = "store-s3cret";
  private static final String PLAIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"admin\""
          + " password=\"admin\"";

  private final Path store;
  private final EmbeddedBroker broker;
  private final Admin admin;

  SecureBroker(Path folder) throws IOException {
    store = folder.resolve("broker.p12");
    SelfSigned.writeStore(store, STORE_PASSWORD);
    Map<String, String> config = new HashMap<>(trust());
    config.put("listener.security.protocol.map", "CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT");
    config.put("ssl.keystore.location", store.toString());
    config.put("ssl.keystore.password", STORE_PASSWORD);
    config.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-512");
    config.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    config.put("listener.name.client.plain.sasl.jaas.config", PLAIN + " user_admin=\"admin\";");
    config.put(
        "listener.name.client.scram-sha-512.sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required;");
    config.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    // Only the broker's own connection to its controller is anonymous.
    config.put("super.users", "User:admin;User:ANONYMOUS");
    broker = EmbeddedBroker.start(folder.resolve("log"), 0, config);
    admin = asAdmin("snapfeed").admin();
  }

  static String password(String user) {
    return user + "-pa55word";
  }

  String address() {
    return broker.address();
  }

  Map<String, String> trust() {
    return Map.of(
        "ssl.truststore.location", store.toString(), "ssl.truststore.password", STORE_PASSWORD);
  }

  KafkaAccess asAdmin(String prefix) {
    return new KafkaAccess(client("PLAIN", PLAIN + ";"), new Topics(prefix));
  }

  KafkaAccess asUser(String user, String prefix) {
    return new KafkaAccess(as(user), new Topics(prefix));
  }

  /** The client properties of a user. */
  Map<String, String> as(String user) {
    return client(
        "SCRAM-SHA-512",
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(user, password(user)));
  }

  /** Creates the user, and waits until the broker has its rights. It applies the two in order. */
  void admit(String user, List<AclBinding> rights) {
    KafkaAccess.result(
        admin
            .alterUserScramCredentials(
                List.of(
                    new UserScramCredentialUpsertion(
                        user,
                        new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                        password(user))))
            .all());
    KafkaAccess.result(admin.createAcls(rights).all());
    await()
        .atMost(Snapfeed.PATIENCE)
        .until(
            () ->
                KafkaAccess.result(admin.describeAcls(AclBindingFilter.ANY).values())
                    .containsAll(rights));
  }

  @Override
  public void close() {
    admin.close();
    broker.close();
  }

  private Map<String, String> client(String mechanism, String login) {
    Map<String, String> properties = new HashMap<>(trust());
    properties.putAll(
        Map.of(
            "bootstrap.servers",
            address(),
            "security.protocol",
            "SASL_SSL",
            "sasl.mechanism",
            mechanism,
            "sasl.jaas.config",
            login));
    return properties;
  }
}
