package io.snapfeed.wake;

import java.util.Map;
import java.util.function.Consumer;

/** A connection to where notifications arrive. For one thread, which is interrupted to stop it. */
interface Inbox extends AutoCloseable {
  /** One notification. */
  record Message(String body, Map<String, String> headers) {}

  /** Waits a while for messages. After a failure the inbox is closed, and another is opened. */
  void receive(Consumer<Message> handler);

  @Override
  void close();
}
