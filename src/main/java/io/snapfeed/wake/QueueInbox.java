package io.snapfeed.wake;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;

/** An SQS queue, which gives each message to one instance. Even unreadable ones are deleted. */
final class QueueInbox implements Inbox {
  private static final int LONG_POLL_SECONDS = 20;
  private static final int MAX_BATCH = 10;

  private final QueueAccess queue;
  private final SqsClient client;

  QueueInbox(QueueAccess queue) {
    this.queue = queue;
    try {
      this.client = queue.client();
    } catch (SdkException e) {
      throw new ActionRequiredException(
          "Cannot open the queue " + queue + ": set wake.sqs.region or AWS_REGION.", e);
    }
  }

  @Override
  public void receive(Consumer<Message> handler) {
    String url = queue.url().toString();
    try {
      List<DeleteMessageBatchRequestEntry> read = new ArrayList<>();
      for (var message :
          client
              .receiveMessage(
                  request ->
                      request
                          .queueUrl(url)
                          .maxNumberOfMessages(MAX_BATCH)
                          .waitTimeSeconds(LONG_POLL_SECONDS))
              .messages()) {
        handler.accept(new Message(message.body(), Map.of()));
        read.add(
            DeleteMessageBatchRequestEntry.builder()
                .id(Integer.toString(read.size()))
                .receiptHandle(message.receiptHandle())
                .build());
      }
      if (!read.isEmpty()) {
        client.deleteMessageBatch(request -> request.queueUrl(url).entries(read));
      }
    } catch (SdkException e) {
      throw new RetryLaterException(
          String.format(
              "Cannot read the queue %s: %s. Check wake.sqs.*, and the rights sqs:ReceiveMessage"
                  + " and sqs:DeleteMessage.",
              queue, SnapfeedException.rootMessage(e).replaceFirst("\\.$", "")),
          e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
