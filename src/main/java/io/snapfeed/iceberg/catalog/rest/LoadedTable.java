package io.snapfeed.iceberg.catalog.rest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.ParsedMetadata;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.rest.RESTCatalogProperties;

/** A REST catalog's answer to a load, with its metadata read by the feed's own parser. */
record LoadedTable(
    TableVersion version, Map<String, String> config, List<StorageCredential> credentials) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static LoadedTable read(InputStream body, MetadataReader reader) throws IOException {
    ParsedMetadata metadata = null;
    var fields = JSON.createObjectNode();
    try (JsonParser json = reader.parserOf(body)) {
      json.nextToken();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        if (json.nextToken() == JsonToken.VALUE_NULL) {
          continue;
        }
        if (name.equals("metadata")) {
          metadata = reader.parse(json);
        } else {
          fields.set(name, JSON.readTree(json));
        }
      }
    }
    if (metadata == null || !fields.has("metadata-location")) {
      throw new IOException("its answer lacks the table's metadata or metadata-location");
    }
    Map<String, String> config = texts(fields.path("config"));
    if (fields.has("remote-signing-config")) {
      config.put(
          RESTCatalogProperties.REMOTE_SIGNING_CONFIG,
          fields.path("remote-signing-config").toString());
    }
    return new LoadedTable(
        metadata.at(fields.path("metadata-location").asText()),
        config,
        fields
            .path("storage-credentials")
            .valueStream()
            .filter(credential -> !credential.path("config").isEmpty())
            .map(
                credential ->
                    StorageCredential.create(
                        credential.path("prefix").asText(), texts(credential.path("config"))))
            .toList());
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    object.forEachEntry((key, value) -> texts.put(key, value.asText()));
    return texts;
  }
}
