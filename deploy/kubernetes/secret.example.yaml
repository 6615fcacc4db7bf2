# Fill in a copy, keep it out of version control, and apply it first. Each key is a setting.
apiVersion: v1
kind: Secret
metadata:
  name: tracker-secrets
stringData:
  TRACKER_HTTP__TOKEN: ""  # `openssl rand -hex 16`; while it is empty, the dashboard and API are closed
  TRACKER_KAFKA__SASL__PASSWORD: ""
  TRACKER_NOTIFY__WEBHOOK: ""
