package io.snapfeed.kafka.topics;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.TopicSettings;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Kafka to create topics, with as much of their tuning as it allows.
 *
 * @param replicas empty for the broker's default
 */
record TopicCreator(Admin admin, Optional<Short> replicas, TopicSettings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);

  record Accepted(TopicOffer offer, CreateTopicsResult result) {}

  /** Makes one offer after another, until Kafka takes one. */
  Accepted negotiate(TopicPlan plan, boolean validateOnly) {
    var offers = TopicOffer.inOrder(plan.config(), settings.of(plan.name())).iterator();
    while (true) {
      TopicOffer offer = offers.next();
      NewTopic topic =
          new NewTopic(plan.name(), Optional.of(plan.partitions()), replicas)
              .configs(offer.config());
      try {
        CreateTopicsResult result =
            admin.createTopics(
                List.of(topic), new CreateTopicsOptions().validateOnly(validateOnly));
        KafkaAccess.result(result.all());
        return new Accepted(offer, result);
      } catch (RetriableException | TopicExistsException e) {
        throw e;
      } catch (ApiException e) {
        if (KafkaAccess.isDenial(e)) {
          throw e;
        } else if (!offers.hasNext()) {
          throw refused(topic, e);
        }
        LOG.debug("Kafka refuses {} with {}: {}", plan.name(), offer.config(), e.getMessage());
      }
    }
  }

  private ActionRequiredException refused(NewTopic topic, ApiException refusal) {
    return new ActionRequiredException(
        String.format(
            "Kafka refuses to create the topic %s (partitions: %s, replicas: %s, settings: %s): %s."
                + " Give values that Kafka accepts in %s*, topic.replicas, topic.partitions or"
                + " shards, or create the topic yourself.",
            topic.name(),
            topic.numPartitions(),
            replicas.map(String::valueOf).orElse("its default"),
            topic.configs(),
            SnapfeedException.rootMessage(refusal).replaceFirst("\\.$", ""),
            TopicSettings.PREFIX),
        refusal);
  }
}
