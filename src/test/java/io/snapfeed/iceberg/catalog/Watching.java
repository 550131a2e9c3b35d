package io.snapfeed.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Glob;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.service.MemoryBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Makes sources as the settings would, and counts their requests. */
public final class Watching implements AutoCloseable {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<TableSource> sources = new ArrayList<>();

  /** The catalog {@code lake}. A pattern that starts with a minus leaves tables out. */
  public TableSource catalog(Map<String, String> properties, String... patterns) {
    return keep(Sources.of(config(properties), context(patterns)));
  }

  public TableSource location(Object location, Map<String, String> storage) {
    return keep(Sources.at(location.toString(), storage, context()));
  }

  /** The requests since the last call, such as {@code catalog load}. */
  public List<String> takeRequests() {
    List<String> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  public static CatalogConfig config(Map<String, String> properties) {
    return new CatalogConfig("lake", CatalogKeys.respell(properties));
  }

  public static Map<String, String> with(Map<String, String> properties, String... keysAndValues) {
    Map<String, String> more = new HashMap<>(properties);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      more.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return more;
  }

  public static Lookup.Found found(TableSource source, String table) {
    Lookup lookup = source.lookup(table, null);
    assertThat(lookup).isInstanceOf(Lookup.Found.class);
    return (Lookup.Found) lookup;
  }

  /** Opens main's manifest list through the table's files, and gives its manifests. */
  public static List<String> manifests(Lookup.Found table) {
    return new ManifestLists(MemoryBudget.pool())
        .read(table.files(), table.version().head("main").pointer()).manifests().stream()
            .map(Manifest::path)
            .toList();
  }

  @Override
  public void close() {
    sources.forEach(TableSource::close);
  }

  private SourceContext context(String... patterns) {
    List<Glob> include =
        Stream.of(patterns).filter(text -> !text.startsWith("-")).map(Glob::new).toList();
    List<Glob> exclude =
        Stream.of(patterns)
            .filter(text -> text.startsWith("-"))
            .map(text -> new Glob(text.substring(1)))
            .toList();
    return new SourceContext(
        include.isEmpty() ? Selection.ALL : new Selection(include, exclude),
        new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool()),
        (system, operation) -> requests.add(system + " " + operation));
  }

  private TableSource keep(TableSource source) {
    sources.add(source);
    return source;
  }

  public static LibraryTables library(Map<String, String> properties) {
    return new LibraryTables(
        List.of(config(properties)),
        Map.of(),
        new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool()));
  }
}
