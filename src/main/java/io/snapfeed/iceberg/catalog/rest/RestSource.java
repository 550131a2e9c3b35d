package io.snapfeed.iceberg.catalog.rest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.remote.DeniedException;
import io.snapfeed.iceberg.catalog.remote.NamespaceWalk;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import io.snapfeed.iceberg.catalog.remote.SharedConnection;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.StorageAccess;
import io.snapfeed.iceberg.storage.TableFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a REST catalog. A token is the metadata location and the ETag, so an idle table
 * costs one conditional request.
 */
public final class RestSource implements TableSource {
  private final String name;
  private final Selection selection;
  private final NamespaceWalk namespaces;
  private final RestHttp http;
  private final SharedConnection<RestConnection> connections;
  private final Storage storage;
  private final MetadataReader metadata;

  private interface Call<T> {
    T on(RestConnection catalog) throws IOException;
  }

  public RestSource(CatalogConfig config, SourceContext context) {
    config.requireUri("https?://[^/\\s]+\\S*", "https://catalog.example.com/api/catalog");
    this.name = config.name();
    this.selection = context.selection();
    this.metadata = context.metadata();
    this.namespaces = new NamespaceWalk(name, selection);
    this.http = new RestHttp(config, new RequestGate(config, context.meter()));
    this.connections =
        new SharedConnection<>(() -> connect(config, context), RestConnection::close);
    this.storage = new Storage(Map.of(), List.of(), context.meter());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean selects(String table) {
    return selection.selects(name, table);
  }

  @Override
  public Set<String> list() {
    Set<String> tables = new HashSet<>(selection.exactNames(name));
    namespaces.walk(
        parent -> call("list namespaces", catalog -> catalog.namespaces(parent)),
        namespace ->
            call("list tables", catalog -> catalog.tables(namespace)).stream()
                .map(table -> new TableName(name, namespace, table).toString())
                .filter(selection::selects)
                .forEach(tables::add));
    return tables;
  }

  @Override
  public List<String> omissions() {
    return namespaces.omissions();
  }

  @Override
  public Lookup lookup(String table, @Nullable String token) {
    TableName parsed = TableName.parse(table).orElseThrow();
    String[] locationAndEtag = requireNonNullElse(token, "").split("\n", 2);
    String etag = locationAndEtag.length > 1 ? locationAndEtag[1] : null;
    return call(
        "load the table",
        catalog ->
            catalog
                .load(parsed, etag)
                .map(answer -> compare(catalog, parsed, answer, token))
                .orElse(Lookup.Nothing.NOT_FOUND));
  }

  /** Nothing is vended for a table that the catalog no longer has. */
  @Override
  public Lookup.Found lookupFormer(String metadataLocation) {
    StorageAccess own =
        call("open a session", catalog -> new StorageAccess(catalog.properties(), List.of()));
    return Lookup.Found.read(metadataLocation, storage.with(() -> own), metadata);
  }

  @Override
  public void close() {
    connections.close();
    http.close();
    storage.close();
  }

  private Lookup compare(
      RestConnection catalog,
      TableName table,
      RestHttp.Answer<LoadedTable> answer,
      @Nullable String token) {
    LoadedTable loaded = answer.body();
    if (loaded == null) {
      return Lookup.Nothing.UNCHANGED;
    }
    String location = loaded.version().location();
    String newToken = answer.etag() == null ? location : location + "\n" + answer.etag();
    if (newToken.equals(token)) {
      return Lookup.Nothing.UNCHANGED;
    }
    Storage own =
        storage.with(new VendedAccess(access(catalog, table, loaded), () -> freshAccess(table)));
    return new Lookup.Found(newToken, loaded.version(), TableFiles.asWritten(own, location));
  }

  private StorageAccess freshAccess(TableName table) {
    return call(
            "renew the table's storage credentials",
            catalog ->
                catalog
                    .load(table, null)
                    .map(answer -> access(catalog, table, requireNonNull(answer.body()))))
        .orElseThrow(() -> new RetryLaterException("The table was dropped while it was read."));
  }

  private static StorageAccess access(RestConnection catalog, TableName table, LoadedTable loaded) {
    Map<String, String> properties = new HashMap<>(catalog.properties());
    properties.putAll(loaded.config());
    if (Boolean.parseBoolean(properties.get("s3.remote-signing-enabled"))) {
      properties.put(RESTCatalogProperties.REMOTE_SIGNING_ENDPOINT, catalog.signingPath(table));
      // Servers from before the specification had signing name their signer by keys that the
      // library no longer reads.
      for (String key : List.of("signer.uri", "signer.endpoint")) {
        properties.computeIfAbsent(key, absent -> properties.get("s3." + key));
      }
    }
    if (VendedAccess.expiry(new StorageAccess(properties, loaded.credentials())).isPresent()) {
      // Each FileIO would sign in on its own to renew them, outside the request budget.
      properties.keySet().removeIf(key -> key.endsWith(".refresh-credentials-endpoint"));
    }
    return new StorageAccess(properties, loaded.credentials());
  }

  private RestConnection connect(CatalogConfig config, SourceContext context) {
    try {
      return new RestConnection(config, http, context.metadata());
    } catch (IOException | RuntimeException e) {
      SnapfeedException explained = RestErrors.explain(name, "open a session", e);
      // A denial here concerns the whole catalog, so it must not pass for one namespace's.
      throw explained instanceof DeniedException
          ? new ActionRequiredException(String.valueOf(explained.getMessage()), e)
          : explained;
    }
  }

  /** Signs in again if the catalog refuses the token, as after its restart or a failed refresh. */
  private <T> T call(String attempt, Call<T> call) {
    try {
      RestConnection catalog = connections.get();
      try {
        return call.on(catalog);
      } catch (RestRefusal e) {
        if (e.meansSignedOut() && connections.renew(catalog)) {
          return call.on(connections.get());
        }
        throw e;
      }
    } catch (IOException | RuntimeException e) {
      throw RestErrors.explain(name, attempt, e);
    }
  }
}
