# One machine: Kafka, the daemon, the names worker, Prometheus and Grafana. Every port is on loopback.
#   export TRACKER_HTTP__TOKEN=$(openssl rand -hex 16)    # the dashboard's password; without it, no dashboard
#   export TRACKER_HTTP__WRITE_TOKEN=$(openssl rand -hex 16)    # without it, nothing can be muted or erased
#   docker compose --file deploy/compose.yaml up --build
x-tracker: &tracker
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  volumes: ["compiled:/tmp"]
  depends_on:
    kafka: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/livez', timeout=5)"]
    interval: 15s
    start_period: 3m

x-settings: &settings
  TRACKER_KAFKA__BOOTSTRAP_SERVERS: kafka:19092

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # One node can't hold the three replicas that transactions ask for by default.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 20s
      timeout: 20s
      start_period: 1m

  daemon:
    <<: *tracker
    command: [run]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["compiled:/tmp", "archive:/var/lib/tracker"]
    environment:
      <<: *settings
      TRACKER_HTTP__TOKEN: ${TRACKER_HTTP__TOKEN:-}
      TRACKER_HTTP__WRITE_TOKEN: ${TRACKER_HTTP__WRITE_TOKEN:-}
      TRACKER_ARCHIVE__URL: ${TRACKER_ARCHIVE__URL:-}

  names-worker:
    <<: *tracker
    command: [names-worker]
    environment: *settings
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8082/livez', timeout=5)"]
      interval: 15s
      start_period: 3m

  # Set TRACKER_NOTIFY__WEBHOOK, and add `--profile notify`.
  notify:
    <<: *tracker
    command: [notify]
    profiles: [notify]
    environment:
      <<: *settings
      TRACKER_NOTIFY__WEBHOOK: ${TRACKER_NOTIFY__WEBHOOK:-}
      TRACKER_NOTIFY__DIGEST: ${TRACKER_NOTIFY__DIGEST:-never}
      TRACKER_NOTIFY__DAEMON_URL: http://daemon:8080
      TRACKER_HTTP__TOKEN: ${TRACKER_HTTP__TOKEN:-}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8083/livez', timeout=5)"]
      interval: 15s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["./grafana/provisioning:/etc/grafana/provisioning:ro", "./grafana/dashboards:/etc/grafana/dashboards:ro"]
    environment:
      # Anyone on this machine may look, and there is no account with a known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tracker.json

volumes:
  archive:
  compiled:
  kafka:
  prometheus:
