package io.snapfeed.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Reads the commands from their help, which picocli makes from the model that it parses by. */
class ReleasedCommandsTest {
  private static final Pattern SYNOPSIS = Pattern.compile("(?ms)^Usage: (.*?)\\R(?! {7})");
  private static final Pattern SUBCOMMAND = Pattern.compile("(?m)^  ([a-z][\\w-]*)");
  private static final Pattern FLAG =
      Pattern.compile("(?m)^  (?:(-\\w), |    )--(\\[no-])?([\\w-]+)(=?)");

  @Test
  void everyCommandFlagAndArgumentRemains() throws Exception {
    Released.assertKept("commands", describe("snapfeed"));
  }

  private static List<String> describe(String command) throws ReflectiveOperationException {
    String help = help(command);
    List<String> facts = new ArrayList<>(List.of(command));
    String synopsis = SYNOPSIS.matcher(help).results().findFirst().orElseThrow().group(1);
    for (String arguments : acceptedArguments(synopsis.substring(command.length()))) {
      facts.add(command + " " + arguments);
    }
    for (MatchResult flag : FLAG.matcher(help).results().toList()) {
      facts.add(command + " --" + flag.group(3) + flag.group(4));
      if (flag.group(1) != null) {
        facts.add(command + " " + flag.group(1) + flag.group(4));
      }
      if (flag.group(2) != null) {
        facts.add(command + " --no-" + flag.group(3));
      }
    }
    Pattern.compile("\\[(--[\\w-]+)=\\S+]\\.\\.\\.")
        .matcher(synopsis)
        .results()
        .forEach(flag -> facts.add(command + " " + flag.group(1) + "= repeats"));
    String[] sections = help.split("(?m)^Commands:\\R", 2);
    if (sections.length == 2) {
      String listed = sections[1].split("\\R\\R", 2)[0];
      for (MatchResult subcommand : SUBCOMMAND.matcher(listed).results().toList()) {
        facts.addAll(describe(command + " " + subcommand.group(1)));
      }
    }
    return facts;
  }

  /**
   * Each list of arguments that will do, such as {@code (TABLE FROM)} and {@code (TABLE FROM TO)}.
   * A flag that is required counts as one, so that making a flag required fails too.
   */
  private static List<String> acceptedArguments(String synopsis) {
    List<String> words =
        Pattern.compile("\\S+")
            .matcher(synopsis)
            .results()
            .map(MatchResult::group)
            .filter(word -> !word.startsWith("[-"))
            .toList();
    int required = (int) words.stream().filter(word -> !word.startsWith("[")).count();
    return IntStream.rangeClosed(required, words.size())
        .mapToObj(count -> String.join(" ", words.subList(0, count)).replaceAll("[\\[\\]]", ""))
        .map(arguments -> "(" + arguments + ")")
        .toList();
  }

  /** {@code Main.main} would end this JVM, and a process for each command takes too long. */
  private static String help(String command) throws ReflectiveOperationException {
    Method execute = Main.class.getDeclaredMethod("execute", String[].class);
    execute.setAccessible(true);
    Object arguments = (command + " --help").replaceFirst("snapfeed ", "").split(" ", -1);
    ByteArrayOutputStream help = new ByteArrayOutputStream();
    PrintStream out = System.out;
    System.setOut(new PrintStream(help, true, UTF_8));
    System.setProperty("picocli.ansi", "false");
    System.setProperty("picocli.usage.width", "1000");
    try {
      assertThat(execute.invoke(null, arguments)).as(command).isEqualTo(0);
    } finally {
      System.setOut(out);
      System.clearProperty("picocli.ansi");
      System.clearProperty("picocli.usage.width");
    }
    return help.toString(UTF_8);
  }
}
