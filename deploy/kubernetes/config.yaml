# The settings of every pod. The repository's config.yaml lists all keys.
kafka:
  bootstrap_servers: kafka:9092
notify:
  # Where readers reach the service tracker-dashboard.
  dashboard_url: http://localhost:8080
  # Where notify asks for the digest, if notify.digest is set.
  daemon_url: http://tracker-dashboard:8080
