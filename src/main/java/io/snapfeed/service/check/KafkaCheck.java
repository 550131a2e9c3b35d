package io.snapfeed.service.check;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.publish.EventsIdentity;
import io.snapfeed.kafka.publish.FeedPlans;
import io.snapfeed.kafka.publish.PublisherOptions;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicRules;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.kafka.topics.TopicSetup.Topic;
import io.snapfeed.service.Units;
import io.snapfeed.views.ViewTopics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks Kafka whether the feed could run. It writes no record, creates none of the feed's topics and
 * joins no group.
 */
final class KafkaCheck {
  private static final int TRANSACTION_WAIT_MS = 30_000;

  private final KafkaAccess kafka;
  private final Topics names;
  private final PublisherOptions options;
  private final boolean views;

  private final Findings findings;

  /** The views' topics get as many. */
  private int eventPartitions;

  KafkaCheck(KafkaAccess kafka, PublisherOptions options, boolean views, Findings findings) {
    this.kafka = kafka;
    this.names = kafka.topics();
    this.options = options;
    this.views = views;
    this.findings = findings;
    this.eventPartitions = options.partitions();
  }

  void run(List<StageNeeds> stages) {
    Admin admin = kafka.admin();
    try {
      if (!step("kafka", "reach a broker", () -> reach(admin))) {
        return;
      }
      topics(admin);
      String group = names.named("publishers");
      step("group " + group, "use the group", () -> group(admin, group));
      step("transactions", "begin a transaction", () -> transactions(names.named("shard-")));
      for (StageNeeds stage : stages) {
        (stage.isOptional() ? new KafkaCheck(kafka, options, views, findings.lenient()) : this)
            .stage(admin, stage, eventPartitions);
      }
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private boolean step(String subject, String attempt, Supplier<String> check) {
    return findings.attempt(
        subject,
        () -> {
          try {
            findings.ok(subject, check.get());
          } catch (KafkaException e) {
            throw kafka.explain(attempt, e);
          }
        });
  }

  private String reach(Admin admin) {
    return Units.count(KafkaAccess.result(admin.describeCluster().nodes()).size(), "broker")
        + " at "
        + kafka.bootstrapServers()
        + ".";
  }

  private void topics(Admin admin) {
    FeedPlans feed = new FeedPlans(names, options);
    feed.all().forEach(plan -> topic(admin, plan, feed::inspect));
    if (views) {
      ViewTopics viewTopics = new ViewTopics(names);
      viewTopics.plans(eventPartitions).forEach(plan -> topic(admin, plan, viewTopics::risks));
    }
  }

  private void stage(Admin admin, StageNeeds needs, int partitions) {
    StageTopics stage = needs.own();
    List<TopicPlan> plans = new ArrayList<>(stage.plans(partitions));
    plans.addAll(needs.outputs().apply(partitions));
    for (TopicPlan plan : plans) {
      topic(
          admin,
          plan,
          topic -> {
            if (topic.name().equals(stage.cursors())) {
              TopicRules.requireCompacted(topic);
            }
            return List.of();
          });
    }
    step("group " + stage.group(), "use the group", () -> group(admin, stage.group()));
    step(
        "transactions " + stage.transactionPrefix() + "*",
        "begin a transaction",
        () -> transactions(stage.transactionPrefix()));
  }

  /** Holds the topic, or the one that would be created, to the rules. They return its risks. */
  private void topic(Admin admin, TopicPlan plan, Function<Topic, List<String>> rules) {
    String subject = "topic " + plan.name();
    TopicSetup setup = new TopicSetup(admin, options.replicas(), kafka.topicSettings());
    Consumer<Topic> inspect =
        topic -> {
          if (topic.name().equals(names.events())) {
            eventPartitions = topic.partitions();
          }
          rules.apply(topic).forEach(risk -> findings.warn(subject, risk));
          setup.unmetSettings(topic).ifPresent(unmet -> findings.warn(subject, unmet));
        };
    step(
        subject,
        "use the topic",
        () -> {
          if (existsWithRights(setup, plan.name())) {
            setup.describe(plan.name()).ifPresent(inspect);
            if (plan.name().equals(names.cursors())) {
              EventsIdentity.check(kafka, admin);
            }
            return "The feed may read and write it.";
          }
          TopicSetup.Preview preview = setup.preview(plan);
          inspect.accept(preview.topic());
          String conceded = String.join(", ", preview.concessions());
          return "The feed may create it"
              + (conceded.isEmpty() ? "" : ", with " + conceded + ", since Kafka refuses more")
              + ". The rights Read and Write can be checked once the topic exists.";
        });
  }

  private static boolean existsWithRights(TopicSetup setup, String name) {
    try {
      require(setup.allowedOperations(name), List.of(READ, WRITE, DESCRIBE_CONFIGS));
      return true;
    } catch (UnknownTopicOrPartitionException e) {
      return false;
    }
  }

  private String group(Admin admin, String name) {
    try {
      var groups =
          admin.describeConsumerGroups(
              List.of(name), new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true));
      var group = requireNonNull(KafkaAccess.result(groups.all()).get(name));
      require(group.authorizedOperations(), List.of(READ));
      return "The feed may join it; it has " + Units.count(group.members().size(), "member") + ".";
    } catch (GroupIdNotFoundException e) {
      return "The feed may describe it. The right Read can be checked once the group exists.";
    }
  }

  /**
   * The id falls under the same ACL as the shards' ids, but is none of them, so nobody is fenced.
   */
  private String transactions(String prefix) {
    var producer =
        kafka.producer(
            Map.of("transactional.id", prefix + "check", "max.block.ms", TRANSACTION_WAIT_MS));
    try {
      producer.initTransactions();
      return "The feed may use transactional ids that start with " + prefix + ".";
    } catch (TimeoutException e) {
      throw new ActionRequiredException(
          "No transaction coordinator answers. With fewer than three brokers, lower their"
              + " transaction.state.log.replication.factor and transaction.state.log.min.isr.",
          e);
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  /** Null stands for a broker that does not say. */
  private static void require(@Nullable Set<AclOperation> allowed, List<AclOperation> needed) {
    List<String> missing =
        needed.stream()
            .filter(operation -> allowed != null && !allowed.contains(operation))
            .map(AclOperation::name)
            .toList();
    if (!missing.isEmpty()) {
      throw new ActionRequiredException(
          "The feed lacks "
              + String.join(" and ", missing)
              + " on it. Grant the ACLs in docs/operations.md.");
    }
  }
}
