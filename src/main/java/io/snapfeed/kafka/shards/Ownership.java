package io.snapfeed.kafka.shards;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.HashChain;
import io.snapfeed.error.UsageException;
import io.snapfeed.kafka.KafkaAccess;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Asks the group's coordinator who owns a shard. What this instance remembers may be from before a
 * long pause.
 *
 * <p>A member's name ends in a fingerprint of the tables that it watches. Instances that differ in
 * that must never share the shards, or each would take the other's tables for unwatched.
 */
public record Ownership(Admin admin, ShardOptions options) {
  private static final int FINGERPRINT_LENGTH = 12;

  String memberName() {
    return options.instanceName() + fingerprint();
  }

  /** Fails with a {@link UsageException} if the group has a member that watches other tables. */
  boolean isAssignedHere(int shard) {
    Collection<MemberDescription> members = members();
    conflictAmong(members)
        .ifPresent(
            conflict -> {
              throw new UsageException(conflict);
            });
    TopicPartition partition = new TopicPartition(options.stateTopic(), shard);
    return members.stream()
        .anyMatch(
            member ->
                member.groupInstanceId().equals(Optional.of(memberName()))
                    && member.assignment().topicPartitions().contains(partition));
  }

  /** Says who publishes other tables under this prefix, if anybody does, and what to do. */
  public Optional<String> conflict() {
    return conflictAmong(members());
  }

  private Optional<String> conflictAmong(Collection<MemberDescription> members) {
    return members.stream()
        .flatMap(member -> member.groupInstanceId().stream())
        .filter(name -> !name.endsWith(fingerprint()))
        .findFirst()
        .map(
            name ->
                String.format(
                    "The instance %s publishes to %s with other catalogs, locations or tables. If"
                        + " this instance belongs to a second deployment, give it a topic.prefix of"
                        + " its own. If it replaces the running deployment, stop the old"
                        + " instances.",
                    name.replaceFirst("\\.[^.]*$", ""), options.outputTopic()));
  }

  private Collection<MemberDescription> members() {
    try {
      return KafkaAccess.result(admin.describeConsumerGroups(List.of(options.group())).all())
          .values()
          .stream()
          .flatMap(group -> group.members().stream())
          .toList();
    } catch (GroupIdNotFoundException e) {
      return List.of();
    }
  }

  private String fingerprint() {
    return "." + HashChain.hash(options.scope().getBytes(UTF_8)).substring(0, FINGERPRINT_LENGTH);
  }
}
