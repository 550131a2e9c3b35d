package io.snapfeed.iceberg.catalog.library;

import static io.snapfeed.iceberg.catalog.library.LibraryCatalogs.identifier;
import static io.snapfeed.iceberg.catalog.library.LibraryCatalogs.namespace;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.pointer.PointerCatalog;
import io.snapfeed.iceberg.catalog.remote.DeniedException;
import io.snapfeed.iceberg.catalog.remote.NamespaceWalk;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import io.snapfeed.iceberg.catalog.remote.SharedConnection;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.iceberg.storage.MetadataLoad;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Any implementation of Iceberg's {@code Catalog}. It may retry for minutes, so its calls run on
 * threads of their own, which the caller can give up on.
 */
public final class PluginPointers implements PointerCatalog {
  private static final int MAX_CALLS = 16;

  private final String name;
  private final Duration timeout;
  private final RequestGate gate;
  private final NamespaceWalk namespaces;
  private final SharedConnection<Catalog> catalog;
  private final ExecutorService calls = Threads.pool("catalog-plugin", MAX_CALLS);

  public PluginPointers(CatalogConfig config, RequestGate gate, Selection selection) {
    LibraryCatalogs.requireClass(config);
    this.name = config.name();
    this.timeout = config.timeout();
    this.gate = gate;
    this.namespaces = new NamespaceWalk(name, selection);
    this.catalog =
        new SharedConnection<>(() -> LibraryCatalogs.open(config), Closeables::closeQuietly);
  }

  @Override
  public boolean hasBulkPointers() {
    return false;
  }

  @Override
  public Map<TableName, String> pointers() {
    return Map.of();
  }

  @Override
  public Set<TableName> tables() {
    Set<TableName> tables = new HashSet<>();
    namespaces.walk(
        this::children,
        namespace ->
            call("list", library -> library.listTables(namespace(namespace)))
                .orElse(List.of())
                .forEach(table -> tables.add(new TableName(name, namespace, table.name()))));
    return tables;
  }

  @Override
  public Optional<String> pointer(TableName table) {
    return call("load", library -> pointerIn(library, table));
  }

  @Override
  public List<String> omissions() {
    return namespaces.omissions();
  }

  @Override
  public void close() {
    calls.shutdownNow();
    catalog.close();
  }

  private String pointerIn(Catalog library, TableName table) {
    try {
      if (MetadataLoad.withOneRetry(() -> library.loadTable(identifier(table)))
          instanceof HasTableOperations loaded) {
        return requireNonNull(
            loaded.operations().current().metadataFileLocation(), "it names no metadata file");
      }
    } catch (MetadataLoad.Abandoned e) {
      // The feed reads more than the library does, and says what is wrong if it cannot either.
      return e.location();
    }
    throw new ActionRequiredException(
        "Catalog %s does not say where the metadata of %s is. Use its REST interface."
            .formatted(name, table));
  }

  private List<List<String>> children(List<String> parent) {
    return call("list", library -> childrenIn(library, parent)).orElse(List.of());
  }

  private List<List<String>> childrenIn(Catalog library, List<String> parent) {
    if (library instanceof SupportsNamespaces nested) {
      return nested.listNamespaces(namespace(parent)).stream()
          .map(child -> List.of(child.levels()))
          .toList();
    } else if (parent.isEmpty()) {
      throw new ActionRequiredException(
          "Catalog %1$s cannot list its namespaces. Name the namespaces to watch, as in tables=%1$s.db.*"
              .formatted(name));
    }
    return List.of();
  }

  /** Empty if the catalog says that there is no such table or namespace. */
  private <T> Optional<T> call(String operation, Function<Catalog, T> request) {
    gate.admit(operation);
    String prefix = "Cannot read catalog " + name + ": ";
    Future<T> answer = calls.submit(() -> request.apply(catalog.get()));
    try {
      return Optional.of(answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RetryLaterException(prefix + "the feed is stopping.", e);
    } catch (TimeoutException e) {
      throw new RetryLaterException(prefix + "no answer in " + timeout.toMillis() + " ms.", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof NoSuchTableException || cause instanceof NoSuchNamespaceException) {
        return Optional.empty();
      } else if (cause instanceof SnapfeedException explained) {
        throw explained;
      } else if (cause instanceof LinkageError) {
        throw new ActionRequiredException(
            prefix + cause + ". Put the jars that it needs in the plugins folder.", cause);
      }
      String message = prefix + SnapfeedException.rootMessage(cause);
      throw cause instanceof ForbiddenException
          ? new DeniedException(message, cause)
          : new RetryLaterException(message, cause);
    } finally {
      answer.cancel(/* mayInterruptIfRunning= */ true);
    }
  }
}
