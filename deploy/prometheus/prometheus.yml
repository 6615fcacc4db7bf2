# For compose.yaml. The alert rules and the Grafana dashboard rely on these job names.
global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: tracker-daemon
    static_configs: [{targets: ["daemon:8080"]}]
  - job_name: tracker-names-worker
    static_configs: [{targets: ["names-worker:8082"]}]
  # Found by name, so that it raises no alert where its profile is off.
  - job_name: tracker-notify
    dns_sd_configs: [{names: [notify], type: A, port: 8083}]
