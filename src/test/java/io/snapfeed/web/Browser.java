package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * Headless Chromium from PATH. Naming the browser and its driver keeps Selenium from downloading
 * its own.
 */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  private final ChromeDriver driver;
  private final Path downloads;

  Browser(Path profile) {
    downloads = profile.resolve("downloads");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--hide-scrollbars",
                "--user-data-dir=" + profile,
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox");
    }
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setAcceptInsecureCerts(true);
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .usingAnyFreePort()
                .build(),
            options);
    resize(1360, 900);
  }

  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  String url() {
    return driver.getCurrentUrl();
  }

  void back() {
    driver.navigate().back();
  }

  String title() {
    return driver.getTitle();
  }

  /** The text of each element that matches, read at one instant and with its spacing evened out. */
  List<String> texts(String selector) {
    return strings(
        "return [...document.querySelectorAll(arguments[0])].map(e => (e.innerText ??"
            + " '').replace(/\\s+/g, ' ').trim())",
        selector);
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  List<String> strings(String script, Object... arguments) {
    return ((List<?>) driver.executeScript(script, arguments))
        .stream().map(String::valueOf).toList();
  }

  /** Waits until the elements that match show all of these. */
  void awaitText(String selector, String... expected) {
    eventually(
        () -> assertThat(text(selector)).as("%s in %s", selector, text("body")).contains(expected));
  }

  /** Clicks the first element that matches and shows this text. */
  void click(String selector, String text) {
    eventually(
        () -> {
          int index =
              IntStream.range(0, texts(selector).size())
                  .filter(at -> texts(selector).get(at).contains(text))
                  .findFirst()
                  .orElse(-1);
          assertThat(index).as("%s with %s in %s", selector, text, text("body")).isNotNegative();
          driver.findElements(By.cssSelector(selector)).get(index).click();
        });
  }

  WebElement find(String selector) {
    eventually(
        () -> assertThat(texts(selector)).as("%s in %s", selector, text("body")).isNotEmpty());
    return driver.findElement(By.cssSelector(selector));
  }

  /** Replaces what a field holds, as a user who pastes over it would. */
  void type(String selector, CharSequence... keys) {
    WebElement field = find(selector);
    field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
    field.sendKeys(keys);
  }

  String valueOf(String selector) {
    return find(selector).getDomProperty("value");
  }

  /** Picks the option that shows this text, once there is one. */
  void choose(String select, String text) {
    eventually(
        () -> {
          List<WebElement> options = find(select).findElements(By.tagName("option"));
          List<String> texts =
              options.stream().map(option -> option.getDomProperty("text")).toList();
          assertThat(texts).contains(text);
          options.get(texts.indexOf(text)).click();
        });
  }

  /** Clicks the CSV button of the card with this title, and returns the file once it is saved. */
  Path downloadCsv(String card) throws IOException {
    Scratch.delete(Files.createDirectories(downloads));
    eventually(
        () ->
            driver
                .findElement(By.xpath("//header[starts-with(h2, '" + card + "')]//a[. = 'CSV']"))
                .click());
    Supplier<File[]> saved =
        () -> downloads.toFile().listFiles((folder, name) -> name.endsWith(".csv"));
    eventually(() -> assertThat(saved.get()).hasSize(1));
    return saved.get()[0].toPath();
  }

  Actions act() {
    return new Actions(driver);
  }

  void press(CharSequence... keys) {
    act().sendKeys(keys).perform();
  }

  /** The page redraws itself at any time, so an element that has just gone is tried again. */
  void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(assertion);
  }

  /**
   * The errors since the last call: exceptions, refusals by the security policy, and failed
   * requests.
   */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .toList();
  }

  /**
   * Statuses that the server sends on purpose are logged too, but only a script's failure is a
   * fault.
   */
  void assertNoScriptFailed() {
    assertThat(errors())
        .allMatch(error -> error.contains("/api/") && error.contains("Failed to load resource"));
  }

  void timeZone(String zone) {
    driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", zone));
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void colorScheme(String scheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(
                Map.of("name", "prefers-color-scheme", "value", scheme),
                Map.of("name", "prefers-reduced-motion", "value", "reduce"))));
  }

  /** Leaves a picture in target/screenshots, for a person to look at. */
  void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File program(String name) {
    Optional<File> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(folder -> new File(folder, name))
            .filter(File::canExecute)
            .findFirst();
    assumeTrue(
        found.isPresent() || "true".equals(System.getenv("SNAPFEED_TEST_ALL")),
        name + " is not on PATH");
    return found.orElseThrow(
        () -> new AssertionError(name + " is not on PATH. Run .ci/install-browser."));
  }
}
