# A lake to try the feed on: `docker compose up --build`, then open http://localhost:8080.
# `docker compose logs -f receiver` shows the webhook's calls, and this shows the changed rows:
#   docker compose exec feed snapfeed tail --rows --config /etc/snapfeed/snapfeed.properties
# The keys below protect nothing but this sample, whose ports are published on loopback only.
name: snapfeed

x-snapfeed: &snapfeed
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  configs:
    - source: settings
      target: /etc/snapfeed/snapfeed.properties

services:
  feed:
    <<: *snapfeed
    command: [run, --config, /etc/snapfeed/snapfeed.properties]
    depends_on:
      kafka: {condition: service_started}
      receiver: {condition: service_started}
      catalog: {condition: service_healthy}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["feed:/var/lib/snapfeed"]

  writer:
    <<: *snapfeed
    command: [demo, --write-only, --config, /etc/snapfeed/snapfeed.properties]
    depends_on:
      catalog: {condition: service_healthy}

  # It checks the signature of each call, and prints a line where yours would start a job.
  receiver:
    image: python:3.13-alpine
    restart: unless-stopped
    command: [python3, /receive_webhook.py, 0.0.0.0, "8000", /var/lib/receiver/calls.db]
    configs:
      - source: receiver
        target: /receive_webhook.py
    volumes: ["receiver:/var/lib/receiver"]
    environment:
      WEBHOOK_SECRET: whsec_dGhpcyBrZXkgc2lnbnMgb25seSB0aGUgc2FtcGxl

  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"

  s3:
    image: andrewgaul/s3proxy:4.1.0
    # Each folder under /data is a bucket, so the mount creates the bucket `warehouse`.
    volumes: ["warehouse:/data/warehouse"]
    environment:
      S3PROXY_ENDPOINT: http://0.0.0.0:9000
      S3PROXY_AUTHORIZATION: aws-v2-or-v4
      S3PROXY_IDENTITY: sample-key
      S3PROXY_CREDENTIAL: sample-secret
      S3PROXY_IGNORE_UNKNOWN_HEADERS: "true"

  catalog:
    image: apache/iceberg-rest-fixture:1.10.1
    depends_on: [s3]
    volumes: ["catalog:/home/iceberg"]
    environment:
      CATALOG_URI: jdbc:sqlite:/home/iceberg/catalog.db?busy_timeout=30000
      CATALOG_WAREHOUSE: s3://warehouse
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://s3:9000
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
      AWS_ACCESS_KEY_ID: sample-key
      AWS_SECRET_ACCESS_KEY: sample-secret
      AWS_REGION: us-east-1

configs:
  receiver:
    file: examples/python/receive_webhook.py
  settings:
    content: |
      kafka.bootstrap.servers=kafka:19092
      catalog.lake.type=rest
      catalog.lake.uri=http://catalog:8181
      catalog.lake.s3.endpoint=http://s3:9000
      catalog.lake.s3.path-style-access=true
      catalog.lake.s3.access-key-id=sample-key
      catalog.lake.s3.secret-access-key=sample-secret
      catalog.lake.client.region=us-east-1
      start=earliest
      discovery.interval=2s
      http.allow-anonymous=true
      rows.tables=lake.shop.*
      rows.on-loss=restate
      webhook.jobs.url=http://receiver:8000/
      webhook.jobs.tables=lake.shop.orders
      webhook.jobs.secret=whsec_dGhpcyBrZXkgc2lnbnMgb25seSB0aGUgc2FtcGxl

volumes:
  feed:
  receiver:
  kafka:
  warehouse:
  catalog:
