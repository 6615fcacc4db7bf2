# Fill in a copy, keep it out of version control, and apply it first. Each key is a setting.
# A pod gets only the keys that its manifest names.
apiVersion: v1
kind: Secret
metadata:
  name: tracker-secrets
stringData:
  TRACKER_HTTP__TOKEN: ""  # `openssl rand -hex 16`; while it is empty, the dashboard and API are closed
  TRACKER_HTTP__WRITE_TOKEN: ""  # another one; while it is empty, nothing can be muted or erased
  TRACKER_ARCHIVE__URL: ""  # postgresql://USER:PASSWORD@HOST/NAME, for texts that outlast a pod
  TRACKER_KAFKA__SASL__PASSWORD: ""
  TRACKER_KAFKA__TLS__KEY_PASSWORD: ""
  TRACKER_INPUT__SCHEMA_REGISTRY__PASSWORD: ""
  TRACKER_NOTIFY__WEBHOOK: ""
  TRACKER_NOTIFY__AUTHORIZATION: ""
