package io.snapfeed.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ports and folders for servers that live as long as the test JVM. */
public final class Scratch {
  private static final int PORTS_PER_FORK = 1000;

  /** It begins anywhere, since another build may run on the same machine. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS_PER_FORK));

  private Scratch() {}

  /**
   * A port that stays free while other tests run: it lies below those that the system hands out for
   * port 0, and each of Surefire's JVMs has a block of its own.
   */
  public static int freePort() {
    int block = 20_000 + Integer.getInteger("fork", 0) % 12 * PORTS_PER_FORK;
    return IntStream.range(0, PORTS_PER_FORK)
        .map(attempt -> block + NEXT_PORT.getAndIncrement() % PORTS_PER_FORK)
        .filter(Scratch::isFree)
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  public static boolean isListening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  public static Path folder(String name) {
    try {
      return Files.createTempDirectory("snapfeed-" + name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops the server and then deletes its folder when the JVM ends. */
  public static void atExit(Runnable stop, Path folder) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stop.run();
                  delete(folder);
                }));
  }

  public static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
