package io.snapfeed.kafka.shards;

/**
 * One set of shards, and this instance's place among its owners.
 *
 * @param count of shards; further partitions of the state topic are not used
 * @param transactionPrefix with a shard's number, its transactional id
 * @param outputTopic only for messages
 * @param instanceName stable, so that after a restart the instance gets its shards back at once
 * @param scope any text that is the same for instances which watch the same tables
 */
public record ShardOptions(
    String stateTopic,
    int count,
    String group,
    String transactionPrefix,
    String outputTopic,
    String instanceName,
    String scope) {}
