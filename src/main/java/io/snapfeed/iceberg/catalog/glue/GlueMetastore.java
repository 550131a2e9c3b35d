package io.snapfeed.iceberg.catalog.glue;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.pointer.Metastore;
import io.snapfeed.iceberg.catalog.remote.DeniedException;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import io.snapfeed.iceberg.catalog.remote.SharedConnection;
import io.snapfeed.iceberg.storage.AwsSignIn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabasesRequest;
import software.amazon.awssdk.services.glue.model.GetTableRequest;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;

/** AWS Glue's data catalog. One request gives a hundred tables. */
public final class GlueMetastore extends Metastore {
  private static final int PAGE = 100;

  private final @Nullable String catalogId;
  private final RequestGate gate;
  private final AwsRequestOverrideConfiguration timeout;
  private final SharedConnection<GlueClient> client;

  public GlueMetastore(CatalogConfig config, RequestGate gate, Selection selection) {
    super(config.name(), selection);

    this.catalogId = config.properties().get("glue.id");
    this.gate = gate;
    this.timeout =
        AwsRequestOverrideConfiguration.builder().apiCallTimeout(config.timeout()).build();
    this.client = new SharedConnection<>(() -> connect(config), GlueClient::close);
  }

  @Override
  protected List<String> databases() {
    List<String> names = new ArrayList<>();
    var request =
        GetDatabasesRequest.builder()
            .catalogId(catalogId)
            .maxResults(PAGE)
            .overrideConfiguration(timeout);
    String token = null;
    do {
      request.nextToken(token);
      var page =
          call("list", "glue:GetDatabases", glue -> glue.getDatabases(request.build()))
              .orElseThrow(
                  () ->
                      new ActionRequiredException(
                          "Glue does not know catalog " + name + ". Check its glue.id."));
      page.databaseList().forEach(database -> names.add(database.name()));
      token = page.nextToken();
    } while (token != null && !token.isEmpty());
    return names;
  }

  @Override
  protected Map<String, Map<String, String>> tablesOf(String database) {
    Map<String, Map<String, String>> tables = new HashMap<>();
    var request =
        GetTablesRequest.builder()
            .catalogId(catalogId)
            .databaseName(database)
            .maxResults(PAGE)
            .overrideConfiguration(timeout);
    String token = null;
    do {
      request.nextToken(token);
      var page = call("list", "glue:GetTables", glue -> glue.getTables(request.build()));
      page.ifPresent(
          found ->
              found.tableList().forEach(table -> tables.put(table.name(), table.parameters())));
      token = page.map(found -> found.nextToken()).orElse("");
    } while (!token.isEmpty());
    return tables;
  }

  @Override
  protected Optional<Map<String, String>> table(String database, String table) {
    var request =
        GetTableRequest.builder()
            .catalogId(catalogId)
            .databaseName(database)
            .name(table)
            .overrideConfiguration(timeout);
    return call(
        "load", "glue:GetTable", glue -> glue.getTable(request.build()).table().parameters());
  }

  @Override
  public void close() {
    client.close();
  }

  /** Empty if Glue says that what was asked for does not exist. */
  private <T> Optional<T> call(String operation, String right, Function<GlueClient, T> request) {
    GlueClient glue = client.get();
    gate.admit(operation);
    try {
      T answer = request.apply(glue);
      gate.served();
      return Optional.of(answer);
    } catch (EntityNotFoundException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      throw AwsSignIn.explain(
              "Cannot read catalog " + name + ": ",
              "its glue.access-key-id and glue.secret-access-key",
              e)
          .orElseGet(() -> explain(right, e));
    }
  }

  private SnapfeedException explain(String right, RuntimeException failure) {
    String why = SnapfeedException.rootMessage(failure);
    String message = "Cannot read catalog " + name + ": " + why.replaceFirst("\\.$", "") + ". ";
    if (failure instanceof AwsServiceException aws) {
      if (aws.isThrottlingException()) {
        gate.pause(Optional.empty());
        return gate.throttled();
      } else if ("AccessDeniedException".equals(aws.awsErrorDetails().errorCode())) {
        return new DeniedException(
            message
                + "Allow "
                + right
                + ". If Lake Formation governs the table, grant access there too.",
            failure);
      } else if (aws.statusCode() < 500) {
        return new ActionRequiredException(
            message + "Check its AWS credentials, client.region, glue.id and glue.endpoint.",
            failure);
      }
    }
    return new RetryLaterException(message.strip(), failure);
  }

  private static GlueClient connect(CatalogConfig config) {
    Map<String, String> properties = config.properties();
    try {
      if (properties.containsKey(AwsProperties.CLIENT_FACTORY)) {
        return AwsClientFactories.from(properties).glue();
      }
      AwsClientProperties aws = new AwsClientProperties(properties);
      GlueClientBuilder builder = GlueClient.builder();
      new HttpClientProperties(properties).applyHttpClientConfigurations(builder);
      new AwsProperties(properties).applyGlueEndpointConfigurations(builder);
      aws.applyClientRegionConfiguration(builder);
      config.find("glue.region").map(Region::of).ifPresent(builder::region);
      return builder.credentialsProvider(GlueCredentials.of(properties)).build();
    } catch (RuntimeException e) {
      String why = SnapfeedException.rootMessage(e);
      throw new ActionRequiredException(
          "Cannot make a Glue client for catalog "
              + config.name()
              + ": "
              + (why.startsWith("Unable to load region")
                  ? "no AWS region is set. Set its client.region, or AWS_REGION."
                  : why + ". Check its client.* and glue.* settings."),
          e);
    }
  }
}
