# What is under `spec` is a plain Prometheus rule file. docs/operations.md says what to do about each alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: snapfeed
spec:
  groups:
    - name: snapfeed
      rules:
        - alert: SnapfeedDown
          expr: absent(up{job="snapfeed"} == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "No instance of the feed is running."
        - alert: SnapfeedNotPublishing
          expr: sum by (job, namespace) (snapfeed_shards_open) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "The feed runs, but no instance publishes a shard."
        - alert: SnapfeedLagging
          expr: max by (job, namespace) (snapfeed_lag_seconds) > 300
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A table has not been caught up for {{ $value | humanizeDuration }}."
        - alert: SnapfeedTablesFailing
          expr: sum by (job, namespace) (snapfeed_tables{state="failing"}) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Tables that cannot be read: {{ $value }}."
        - alert: SnapfeedSourceFailing
          expr: max by (job, namespace) (snapfeed_sources_failing) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "A catalog or location cannot be listed."
        - alert: SnapfeedHistoryExpiring
          expr: min by (job, namespace) (snapfeed_history_remaining_seconds) < 6 * 3600
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "A failing or paused table may soon lose history that is still unread."
        - alert: SnapfeedGapPublished
          expr: sum by (job, namespace) (increase(snapfeed_gaps_total[1h])) > 0
          labels: {severity: warning}
          annotations:
            summary: "History was gone before the feed could read it."
        - alert: SnapfeedUnexpectedErrors
          expr: sum by (job, namespace) (increase(snapfeed_errors_total{kind="unexpected"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "The feed met a failure that it has no explanation for."
        - alert: SnapfeedViewsStopped
          expr: min by (job, namespace) (snapfeed_views_running) == 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "The views do not run, so the console and the commits and tables topics fall behind."
        - alert: SnapfeedWakeUpsFailing
          expr: sum by (job, namespace) (increase(snapfeed_wake_errors_total[5m])) > 0
          for: 15m
          labels: {severity: info}
          annotations:
            summary: "Wake-ups fail, so changes are found by polling alone."
        - alert: SnapfeedArchiveBehind
          expr: time() - max by (job, namespace) (snapfeed_archive_last_success_timestamp_seconds) > 6 * 3600
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "No instance has finished archiving for six hours."
        - alert: SnapfeedArchiveBroken
          expr: max by (job, namespace) (snapfeed_archive_broken_tables) > 0
          labels: {severity: critical}
          annotations:
            summary: "The archiver cannot follow a table's hash chain."
    - name: snapfeed-triggers
      rules:
        - alert: SnapfeedWebhookHeld
          expr: sum by (job, namespace, stage) (snapfeed_stage_tables{state="stopped"}) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "Tables that {{ $labels.stage }} holds for an operator: {{ $value }}."
        - alert: SnapfeedStageLagging
          expr: max by (job, namespace, stage) (snapfeed_stage_lag_seconds) > 600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A table has waited {{ $value | humanizeDuration }} for {{ $labels.stage }}."
        - alert: SnapfeedStageBlocked
          expr: max by (job, namespace, stage) (snapfeed_stage_blocked) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "Kafka keeps {{ $labels.stage }} from working."
        - alert: SnapfeedTableAlert
          expr: >-
            sum by (job, namespace, alert) (snapfeed_alert_tables{state="firing"}) > 0
            or sum by (job, namespace, alert) (increase(snapfeed_alerts_fired_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "The alert {{ $labels.alert }} fires for a table, or has just done so."
    # These series exist only where rows.tables is set.
    - name: snapfeed-rows
      rules:
        - alert: SnapfeedRowsStopped
          expr: sum by (job, namespace) (snapfeed_rows_tables{state="stopped"}) > 0
          labels: {severity: critical}
          annotations:
            summary: "Tables whose row changes wait for an operator: {{ $value }}."
        - alert: SnapfeedRowsFailing
          expr: sum by (job, namespace) (snapfeed_rows_tables{state="failing"}) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Tables whose row changes keep failing: {{ $value }}."
        - alert: SnapfeedRowsLagging
          expr: max by (job, namespace) (snapfeed_rows_lag_seconds) > 900
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "A table's row changes are {{ $value | humanizeDuration }} behind its events."
        - alert: SnapfeedRowFilesExpiring
          expr: min by (job, namespace) (snapfeed_rows_files_remaining_seconds) < 6 * 3600
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "Expiry may soon remove files whose row changes are not published yet."
        - alert: SnapfeedRowsBlocked
          expr: max by (job, namespace) (snapfeed_rows_blocked) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "Kafka keeps an instance from publishing row changes."
        - alert: SnapfeedCompactionChangedRows
          expr: sum by (job, namespace) (increase(snapfeed_rows_damaging_compactions_total[1h])) > 0
          labels: {severity: critical}
          annotations:
            summary: "A compaction changed rows, so the engine that wrote it has damaged a table."
        - alert: SnapfeedDuplicateKeys
          expr: sum by (job, namespace) (increase(snapfeed_rows_duplicate_keys_total[1h])) > 0
          labels: {severity: warning}
          annotations:
            summary: "A commit changed several rows with one key, so a copy that upserts may be wrong."
