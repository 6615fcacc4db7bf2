# Each test lists every alert that fires at that time, so it also shows that the others are silent.
rule_files: [alerts.yml]
tests:
  - name: a standby takes over from a dead daemon, and later dies too
    interval: 1m
    input_series:
      - {series: 'up{job="tracker-daemon", instance="a"}', values: 1x9 0x30}
      - {series: 'tracker_state{job="tracker-daemon", instance="a", state="active"}', values: 1x9 stale}
      - {series: 'tracker_state{job="tracker-daemon", instance="b", state="active"}', values: 0x10 1x10 stale}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 12m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="TrackerDown"}', value: 1}]}
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="TrackerDown"}', value: 1}, {labels: '{alertname="TrackerNoActiveDaemon"}', value: 1}]

  - name: a short outage of the broker, then a long one
    interval: 1m
    input_series:
      - &active {series: 'tracker_state{job="tracker-daemon", state="active"}', values: 1x120}
      - {series: 'tracker_state{job="tracker-notify", state="broker_lost"}', values: 0 1 0x5 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="TrackerBrokerLost"}', value: 1}]}

  - name: a short outage of the archive's database, then a long one
    interval: 1m
    input_series:
      - *active
      - {series: tracker_archive_age_seconds, values: 0+60x10 0+60x50}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 50m, exp_samples: [{labels: '{alertname="TrackerArchiveBehind"}', value: 1}]}

  - name: one restart, then many
    interval: 1m
    input_series:
      - *active
      - {series: tracker_process_start_time_seconds, values: 1x5 2x10 3+1x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="TrackerRestarting"}', value: 1}]}

  - name: an idle feed, then a stall
    interval: 1m
    input_series:
      - *active
      - {series: tracker_records_total, values: 500x60}
      - {series: tracker_consumer_lag, values: 0x30 5x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - {expr: *firing, eval_time: 45m, exp_samples: [{labels: '{alertname="TrackerStalled"}', value: 1}]}

  - name: a long snapshot, then a loop that is stuck
    interval: 1m
    input_series:
      - *active
      - {series: 'tracker_state{job="tracker-notify", state="stalled"}', values: 0 1 0x5 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="TrackerLoopStuck"}', value: 1}]}

  - name: a busy feed goes silent
    interval: 1m
    input_series:
      - *active
      - {series: 'tracker_records_total{job="tracker-daemon"}', values: 0+100x30 3000x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 80m, exp_samples: []}
      - {expr: *firing, eval_time: 100m, exp_samples: [{labels: '{alertname="TrackerFeedSilent"}', value: 1}]}

  - name: a slow feed rests for the night, and then for a day
    interval: 4m
    input_series:
      - {series: 'tracker_state{job="tracker-daemon", state="active"}', values: 1x500}
      - {series: 'tracker_records_total{job="tracker-daemon"}', values: 0+1x60 60x440}
    promql_expr_test:
      - {expr: *firing, eval_time: 20h, exp_samples: []}
      - {expr: *firing, eval_time: 30h, exp_samples: [{labels: '{alertname="TrackerFeedSilent"}', value: 1}]}

  - name: catching up, then falling behind
    interval: 1m
    input_series:
      - *active
      - {series: tracker_consumer_lag, values: 900000-20000x30 300000+20000x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - {expr: *firing, eval_time: 60m, exp_samples: [{labels: '{alertname="TrackerFallingBehind"}', value: 1}]}

  - name: a few dead letters, then many
    interval: 1m
    input_series:
      - *active
      - {series: tracker_records_total, values: 0+1000x40}
      - {series: tracker_dead_letters_total, values: 0+1x20 20+100x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="TrackerDeadLetters"}', value: 1}]}

  - name: records lost and a divergence before the first scrape
    interval: 1m
    input_series:
      - *active
      - {series: tracker_records_lost_total, values: 70x120}
      - {series: tracker_divergences_total, values: 1x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: [{labels: '{alertname="TrackerRecordsLost"}', value: 1}, {labels: '{alertname="TrackerDiverged"}', value: 1}]
      - {expr: *firing, eval_time: 70m, exp_samples: []}

  - name: a retry gets through, then none does
    interval: 1m
    input_series:
      - *active
      - {series: tracker_webhook_failures_total, values: 0 1x20 2+1x20}
      - {series: 'tracker_notifications_total{outcome="sent"}', values: 0 0 1x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: []}
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="TrackerWebhookFailing"}', value: 1}]}

  - name: topics of a live feed
    interval: 1m
    input_series:
      - *active
      - {series: 'tracker_events_total{job="tracker-daemon", type="emerged", severity="low"}', values: 0+1x120}
      - &emerged {series: 'tracker_events_total{job="tracker-daemon", type="emerged", severity="high"}', values: 0x79 1x40}
      - {series: 'tracker_events_total{job="tracker-daemon", type="surged", severity="medium"}', values: 0x99 1x20}
      - {series: 'tracker_consumer_lag{job="tracker-daemon"}', values: 20x120}
      - {series: 'tracker_stream_time_seconds{job="tracker-daemon", stream="busy"}', values: 0+60x120}
      - {series: 'tracker_stream_time_seconds{job="tracker-daemon", stream="quiet"}', values: 0x120}
      - {series: 'tracker_latency_seconds_count{job="tracker-daemon"}', values: 0+100x120}
      - {series: 'tracker_latency_seconds_bucket{job="tracker-daemon", le="300.0"}', values: 0+99x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 79m, exp_samples: []}
      - {expr: *firing, eval_time: 81m, exp_samples: [{labels: '{alertname="TopicEmerged"}', value: 1}]}
      - {expr: *firing, eval_time: 101m, exp_samples: [{labels: '{alertname="TopicSurged"}', value: 1}]}

  - name: silent during a backlog, and after its end
    interval: 1m
    input_series:
      - *active
      - *emerged
      - {series: 'tracker_consumer_lag{job="tracker-daemon"}', values: 0x77 900000 400000 0x40}
    promql_expr_test: &never
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 120m, exp_samples: []}

  - name: silent about a backlog that was read between two scrapes
    interval: 1m
    input_series:
      - *active
      - *emerged
      - {series: 'tracker_latency_seconds_count{job="tracker-daemon"}', values: 0x79 50000+100x40}
      - {series: 'tracker_latency_seconds_bucket{job="tracker-daemon", le="300.0"}', values: 0x79 500+100x40}
    promql_expr_test: *never

  - name: silent about an archive that was sent just now
    interval: 1m
    input_series:
      - *active
      - *emerged
      - {series: 'tracker_stream_time_seconds{job="tracker-daemon", stream="default"}', values: 0+1x120}
    promql_expr_test: *never
