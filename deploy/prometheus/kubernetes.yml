# For a Prometheus in the cluster: it finds the pods of deploy/kubernetes, and names their jobs tracker-COMPONENT.
global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: tracker
    kubernetes_sd_configs:
      - role: pod
        selectors: [{role: pod, label: app.kubernetes.io/name=topic-tracker}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: http, action: keep}
      - {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], target_label: job, replacement: tracker-$1}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
