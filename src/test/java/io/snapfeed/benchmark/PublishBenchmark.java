package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SnapshotChanges;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The large commit, from the moment that it is current until a consumer has all of it. */
final class PublishBenchmark implements Benchmarks.Benchmark {
  private static final int FILES_PER_RECORD = 800;
  private static final int ROUNDS = 5;
  private static final int WARM_UPS = 2;

  @Override
  public void prepare() throws IOException {
    DiffBenchmark.writeLargeTable();
  }

  @Override
  public List<String> heaps() {
    return List.of("4g");
  }

  @Override
  public void measure(String heap) throws Exception {
    String commit = WideTable.location(DiffBenchmark.TABLE, 2);
    try (Bed bed = new Bed();
        KafkaProducer<String, byte[]> producer =
            bed.kafka.producer(
                Map.of(
                    "transactional.id",
                    "peer",
                    "compression.type",
                    "zstd",
                    "compression.zstd.level",
                    1))) {
      IntStream.rangeClosed(0, WARM_UPS + ROUNDS)
          .forEach(i -> bed.create("t" + i, WideTable.location(DiffBenchmark.TABLE, 1)));
      Feed feed = bed.start(Duration.ofHours(1), Start.Mode.EARLIEST);
      AtomicInteger round = new AtomicInteger();
      Callable<Object> ours =
          () -> {
            CompletableFuture<Long> arrival = bed.point("t" + round.get(), commit);
            Bed.wake(feed, "t" + round.getAndIncrement());
            return arrival.get() > 0;
          };
      ours.call();
      Benchmarks.print(
          "A file takes %d bytes as JSON, and %d on the broker's disk",
          bed.bytes.sum() / DiffBenchmark.FILES, bed.storedBytes() / DiffBenchmark.FILES);
      producer.initTransactions();
      new Race()
          .add("snapfeed", ours)
          .add(
              "SnapshotChanges, Jackson and a producer",
              () -> {
                CompletableFuture<Long> arrival = bed.expect("peer" + round.get(), commit);
                plainLoop(producer, bed.kafka.topics().events(), "peer" + round.get(), commit);
                return arrival.get() > 0;
              })
          .run("One commit of 200,000 files, through to a consumer", WARM_UPS, ROUNDS);
      assertThat(bed.digestOf("lake.db.t2"))
          .isEqualTo(bed.digestOf("peer2"))
          .startsWith(DiffBenchmark.FILES + " files");
    }
  }

  private static void plainLoop(
      KafkaProducer<String, byte[]> producer, String topic, String key, String location)
      throws IOException {
    ObjectMapper json = new ObjectMapper();
    producer.beginTransaction();
    List<Map<String, Object>> files = new ArrayList<>();
    for (Iterator<DataFile> added =
            SnapshotChanges.builderFor(Peer.load(location, new LocalFileIO()))
                .build()
                .addedDataFiles()
                .iterator();
        added.hasNext(); ) {
      DataFile file = added.next();
      files.add(
          Map.of(
              "path",
              file.location(),
              "content",
              "data",
              "format",
              file.format().name(),
              "spec_id",
              file.specId(),
              "partition",
              Map.of("c1", file.partition().get(0, Long.class).toString()),
              "record_count",
              file.recordCount(),
              "size_bytes",
              file.fileSizeInBytes(),
              "data_sequence_number",
              file.dataSequenceNumber(),
              "file_sequence_number",
              file.fileSequenceNumber()));
      if (files.size() == FILES_PER_RECORD || !added.hasNext()) {
        var record =
            json.createObjectNode()
                .put("metadata_location", location)
                .put("end_of_commit", !added.hasNext())
                .putPOJO("added", files);
        var unused =
            producer.send(new ProducerRecord<>(topic, key, json.writeValueAsBytes(record)));
        files.clear();
      }
    }
    producer.commitTransaction();
  }
}
