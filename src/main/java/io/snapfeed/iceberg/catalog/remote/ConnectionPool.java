package io.snapfeed.iceberg.catalog.remote;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.storage.Closeables;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A few connections to one catalog, each used by one thread at a time. */
public final class ConnectionPool<C extends AutoCloseable> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);
  private static final int MAX_CONNECTIONS = 4;

  private final Callable<C> connector;
  private final Duration timeout;
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS, /* fair= */ true);
  private final BlockingQueue<C> idle = new LinkedBlockingQueue<>();
  private volatile boolean closed;

  /** Work that only reads, and so may be repeated. */
  public interface Work<C, T> {
    T on(C connection) throws Exception;
  }

  public ConnectionPool(Callable<C> connector, Duration timeout) {
    this.connector = connector;
    this.timeout = timeout;
  }

  /** A failure discards the connection. An idle one that the server had closed is replaced. */
  public <T> T run(Work<C, T> work, Function<Exception, SnapfeedException> explain) {
    try {
      if (!permits.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new IOException("no connection became free in " + timeout.toSeconds() + " s");
      }
      try {
        return runPermitted(work);
      } finally {
        permits.release();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw explain.apply(e);
    } catch (Exception e) {
      throw explain.apply(e);
    }
  }

  @Override
  public void close() {
    closed = true;
    for (C connection = idle.poll(); connection != null; connection = idle.poll()) {
      Closeables.closeQuietly(connection);
    }
  }

  private <T> T runPermitted(Work<C, T> work) throws Exception {
    C reused = idle.poll();
    if (reused != null) {
      try {
        return runOn(reused, work);
      } catch (Exception e) {
        if (isTimeout(e)) {
          throw e;
        }
        LOG.debug("An idle connection failed", e);
      }
    }
    return runOn(connector.call(), work);
  }

  private <T> T runOn(C connection, Work<C, T> work) throws Exception {
    boolean keep = false;
    try {
      T result = work.on(connection);
      keep = !closed;
      return result;
    } finally {
      if (keep) {
        idle.add(connection);
      } else {
        Closeables.closeQuietly(connection);
      }
    }
  }

  private static boolean isTimeout(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(
            cause ->
                cause instanceof SocketTimeoutException || cause instanceof SQLTimeoutException);
  }
}
