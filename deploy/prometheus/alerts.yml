# Jobs must be named tracker-daemon, tracker-names-worker and so on. Test with: promtool test rules alerts.test.yml
groups:
  - name: tracker-operations
    rules:
      - alert: TrackerNoActiveDaemon
        expr: absent(tracker_state{job="tracker-daemon", state="active"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No daemon is reading texts. They wait in Kafka until retention removes them.}

      - alert: TrackerDown
        expr: up{job=~"tracker-.+"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: TrackerRestarting
        expr: changes(tracker_process_start_time_seconds[30m]) >= 3
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps restarting. Its last log line names the cause."}

      - alert: TrackerBrokerLost
        expr: tracker_state{state="broker_lost"} == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} can't reach Kafka or its input topic, and is waiting for it."}

      - alert: TrackerStalled
        expr: tracker_consumer_lag > 0 and increase(tracker_records_total[5m]) == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "Records wait for {{ $labels.instance }}, and it commits none."}

      - alert: TrackerLoopStuck
        expr: tracker_state{state="stalled"} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The loop of {{ $labels.instance }} is held up. Its log says since when."}

      # An hour of silence is news only on a feed that brings a text a minute. A day of it is news on any.
      - alert: TrackerFeedSilent
        expr: |
          (
            sum(increase(tracker_records_total{job="tracker-daemon"}[1h])) == 0
            and sum(increase(tracker_records_total{job="tracker-daemon"}[1d])) >= 1440
            or sum(increase(tracker_records_total{job="tracker-daemon"}[1d])) == 0
            and count(tracker_records_total{job="tracker-daemon"} offset 1d)
          )
          unless sum(tracker_consumer_lag{job="tracker-daemon"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: No texts are coming in. The daemon is well; check the producers.}

      - alert: TrackerFallingBehind
        expr: tracker_consumer_lag > 10000 and deriv(tracker_consumer_lag[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Records arrive faster than {{ $labels.instance }} reads them."}

      - alert: TrackerDeadLetters
        expr: sum by (job) (rate(tracker_dead_letters_total[15m])) > 0.01 * sum by (job) (rate(tracker_records_total[15m]))
        labels: {severity: warning}
        annotations: {summary: Over 1% of the records are dead letters. Their tracker.reason header says why.}

      # These two come at start-up, often before the first scrape, where increase() would not see them.
      - alert: TrackerRecordsLost
        expr: tracker_records_lost_total > 0 unless tracker_records_lost_total == tracker_records_lost_total offset 1h
        labels: {severity: warning}
        annotations: {summary: "Retention removed records before {{ $labels.instance }} had read them."}

      - alert: TrackerDiverged
        expr: tracker_divergences_total > 0 unless tracker_divergences_total == tracker_divergences_total offset 1h
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} restored another model than the one saved. Its log has the details."}

      - alert: TrackerArchiveBehind
        expr: tracker_archive_age_seconds > 1800
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The archive of {{ $labels.instance }} lacks the latest texts and erasures. Tracking goes on."}

      - alert: TrackerWebhookFailing
        expr: increase(tracker_webhook_failures_total[10m]) > 0 unless on (job, instance) increase(tracker_notifications_total{outcome="sent"}[10m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Alarms are not getting through to the webhook.}

  - name: tracker-topics
    rules:
      # A backlog shows as lag, or, if it was read between two scrapes, as texts that had waited or an old stream clock.
      - record: job:tracker_backlog:present
        expr: |
          group by (job) (
            max_over_time(tracker_consumer_lag[6m]) > 10000
            or increase(tracker_latency_seconds_bucket{le="300.0"}[6m])
              < ignoring (le) (0.9 * increase(tracker_latency_seconds_count[6m]))
            or time() - max by (job) (tracker_stream_time_seconds) > 3600
          )

      - alert: TopicEmerged
        expr: |
          sum by (job) (increase(tracker_events_total{type="emerged", severity=~"medium|high"}[5m])) > 0
          unless on (job) job:tracker_backlog:present
        labels: {severity: info}
        annotations: {summary: A new topic emerged. The tracker's dashboard shows it.}

      - alert: TopicSurged
        expr: |
          sum by (job) (increase(tracker_events_total{type=~"surged|revived", severity=~"medium|high"}[5m])) > 0
          unless on (job) job:tracker_backlog:present
        labels: {severity: info}
        annotations: {summary: A known topic surged or came back. The tracker's dashboard shows it.}
