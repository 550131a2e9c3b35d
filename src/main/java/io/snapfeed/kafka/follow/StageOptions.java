package io.snapfeed.kafka.follow;

import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What the settings decide about a stage.
 *
 * @param title names the stage in messages, as in {@code Row changes}
 * @param scope any text that changes when the stage's choice of tables does
 * @param workers how many tables are worked on at once
 * @param transactionBytes the rough size of a transaction
 * @param queueBytes the most that the waiting events of one partition's tables take
 * @param scrub removes secrets from a status
 */
public record StageOptions(
    StageTopics topics,
    String title,
    String scope,
    String instanceName,
    Optional<Integer> replicas,
    int workers,
    int transactionBytes,
    long queueBytes,
    Duration statusInterval,
    Duration maxBackoff,
    UnaryOperator<String> scrub) {}
