apiVersion: 1
providers:
  - {name: topic-tracker, type: file, options: {path: /etc/grafana/dashboards}}
