package io.snapfeed.fuzz;

import io.snapfeed.codec.HashChain;
import io.snapfeed.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * What {@code .ci/fuzz} runs: {@link #main} writes the seeds, and Jazzer calls {@link
 * #fuzzerTestOneInput}. Neither needs Jazzer to compile.
 */
public final class Fuzz {
  private static Consumer<byte[]> parser;

  private Fuzz() {}

  /** Fills a folder for each target, inside the one that is named. */
  public static void main(String[] arguments) throws IOException {
    Path lake = Scratch.folder("seeds");
    Seeds seeds = new Seeds(lake);
    for (Target target : Target.values()) {
      Path folder =
          Files.createDirectories(Path.of(arguments[0], target.name().toLowerCase(Locale.ROOT)));
      for (byte[] seed : seeds.of(target)) {
        Files.write(folder.resolve(HashChain.hash(seed)), seed);
      }
    }
    Scratch.delete(lake);
  }

  /**
   * Takes the target's name, a folder for scratch files and the whole class path. Jazzer reads
   * every class on its own class path, and the libraries' would not fit in the small heap. So the
   * parsers get a class loader of their own.
   */
  @SuppressWarnings("unchecked")
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : arguments[2].split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    ClassLoader loader =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    parser =
        (Consumer<byte[]>)
            loader
                .loadClass(Parser.class.getName())
                .getConstructor(String.class, Path.class)
                .newInstance(arguments[0], Path.of(arguments[1], "input"));
  }

  /** One target, behind a type that both class loaders know. */
  public record Parser(String name, Path file) implements Consumer<byte[]> {
    @Override
    public void accept(byte[] input) {
      Target.valueOf(name.toUpperCase(Locale.ROOT)).accepts(input, file);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    parser.accept(input);
  }
}
