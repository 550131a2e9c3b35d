# For `promtool test rules`. .ci/deploy puts it beside the rules.
rule_files: [rules.yaml]
tests:
  - name: a healthy feed raises no alert
    interval: 1m
    input_series:
      - {series: 'up{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_shards_open{job="snapfeed"}', values: '12x60'}
      - {series: 'snapfeed_lag_seconds{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_tables{job="snapfeed", state="failing"}', values: '0x60'}
      - {series: 'snapfeed_sources_failing{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_history_remaining_seconds{job="snapfeed"}', values: '432000x60'}
      - {series: 'snapfeed_gaps_total{job="snapfeed"}', values: '3x60'}
      - {series: 'snapfeed_errors_total{job="snapfeed", kind="unexpected"}', values: '2x60'}
      - {series: 'snapfeed_views_running{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_wake_errors_total{job="snapfeed"}', values: '4x60'}
      - {series: 'snapfeed_archive_last_success_timestamp_seconds{job="snapfeed"}', values: '0+60x60'}
      - {series: 'snapfeed_archive_broken_tables{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_rows_tables{job="snapfeed", state="stopped"}', values: '0x60'}
      - {series: 'snapfeed_rows_tables{job="snapfeed", state="failing"}', values: '0x60'}
      - {series: 'snapfeed_rows_lag_seconds{job="snapfeed"}', values: '5x60'}
      - {series: 'snapfeed_rows_files_remaining_seconds{job="snapfeed"}', values: '432000x60'}
      - {series: 'snapfeed_rows_blocked{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_rows_damaging_compactions_total{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_rows_duplicate_keys_total{job="snapfeed"}', values: '7x60'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_shards_open{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_lag_seconds{job="snapfeed"}', values: '600x60'}
      - {series: 'snapfeed_tables{job="snapfeed", state="failing"}', values: '2x60'}
      - {series: 'snapfeed_sources_failing{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_history_remaining_seconds{job="snapfeed"}', values: '3600x60'}
      - {series: 'snapfeed_gaps_total{job="snapfeed"}', values: '0x30 1x30'}
      - {series: 'snapfeed_errors_total{job="snapfeed", kind="unexpected"}', values: '0+1x60'}
      - {series: 'snapfeed_views_running{job="snapfeed"}', values: '0x60'}
      - {series: 'snapfeed_wake_errors_total{job="snapfeed"}', values: '0+1x60'}
      - {series: 'snapfeed_archive_last_success_timestamp_seconds{job="snapfeed"}', values: '-86400x60'}
      - {series: 'snapfeed_archive_broken_tables{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_rows_tables{job="snapfeed", state="stopped"}', values: '1x60'}
      - {series: 'snapfeed_rows_tables{job="snapfeed", state="failing"}', values: '2x60'}
      - {series: 'snapfeed_rows_lag_seconds{job="snapfeed"}', values: '1800x60'}
      - {series: 'snapfeed_rows_files_remaining_seconds{job="snapfeed"}', values: '3600x60'}
      - {series: 'snapfeed_rows_blocked{job="snapfeed"}', values: '1x60'}
      - {series: 'snapfeed_stage_tables{job="snapfeed", stage="webhook.jobs", state="stopped"}', values: '1x60'}
      - {series: 'snapfeed_stage_lag_seconds{job="snapfeed", stage="webhook.jobs"}', values: '1800x60'}
      - {series: 'snapfeed_stage_blocked{job="snapfeed", stage="trigger"}', values: '1x60'}
      - {series: 'snapfeed_alert_tables{job="snapfeed", alert="late", state="firing"}', values: '1x60'}
      - {series: 'snapfeed_alerts_fired_total{job="snapfeed", alert="loss"}', values: '0x45 1x15'}
      - {series: 'snapfeed_rows_damaging_compactions_total{job="snapfeed"}', values: '0x30 1x30'}
      - {series: 'snapfeed_rows_duplicate_keys_total{job="snapfeed"}', values: '0x30 4x30'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="SnapfeedDown"}', value: 1}
          - {labels: '{alertname="SnapfeedNotPublishing"}', value: 1}
          - {labels: '{alertname="SnapfeedLagging"}', value: 1}
          - {labels: '{alertname="SnapfeedTablesFailing"}', value: 1}
          - {labels: '{alertname="SnapfeedSourceFailing"}', value: 1}
          - {labels: '{alertname="SnapfeedHistoryExpiring"}', value: 1}
          - {labels: '{alertname="SnapfeedGapPublished"}', value: 1}
          - {labels: '{alertname="SnapfeedUnexpectedErrors"}', value: 1}
          - {labels: '{alertname="SnapfeedViewsStopped"}', value: 1}
          - {labels: '{alertname="SnapfeedWakeUpsFailing"}', value: 1}
          - {labels: '{alertname="SnapfeedArchiveBehind"}', value: 1}
          - {labels: '{alertname="SnapfeedArchiveBroken"}', value: 1}
          - {labels: '{alertname="SnapfeedWebhookHeld"}', value: 1}
          - {labels: '{alertname="SnapfeedStageLagging"}', value: 1}
          - {labels: '{alertname="SnapfeedStageBlocked"}', value: 1}
          - {labels: '{alertname="SnapfeedTableAlert"}', value: 2}
          - {labels: '{alertname="SnapfeedRowsStopped"}', value: 1}
          - {labels: '{alertname="SnapfeedRowsFailing"}', value: 1}
          - {labels: '{alertname="SnapfeedRowsLagging"}', value: 1}
          - {labels: '{alertname="SnapfeedRowFilesExpiring"}', value: 1}
          - {labels: '{alertname="SnapfeedRowsBlocked"}', value: 1}
          - {labels: '{alertname="SnapfeedCompactionChangedRows"}', value: 1}
          - {labels: '{alertname="SnapfeedDuplicateKeys"}', value: 1}
