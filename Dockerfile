FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -Dmaven.test.skip package \
    && mkdir /opt/snapfeed \
    && tar -xzf target/snapfeed-*.tar.gz --strip-components=1 -C /opt/snapfeed

FROM eclipse-temurin:17-jre-noble
RUN groupadd --gid 10001 snapfeed \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/snapfeed --no-create-home snapfeed \
    && install -d -o 10001 -g 10001 /var/lib/snapfeed \
    && ln -s /opt/snapfeed/snapfeed /usr/local/bin/snapfeed
COPY --from=build /opt/snapfeed /opt/snapfeed
# The first run makes the archive of classes from which later ones start.
RUN /opt/snapfeed/snapfeed --version

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/snapfeed
ENV SNAPFEED_DATA_DIR=/var/lib/snapfeed
ENV SNAPFEED_HTTP_HOST=0.0.0.0
# The rest is for RocksDB, compression buffers and threads.
ENV JAVA_OPTS=-XX:MaxRAMPercentage=50
EXPOSE 8080
ENTRYPOINT ["/opt/snapfeed/snapfeed"]
CMD ["run"]
