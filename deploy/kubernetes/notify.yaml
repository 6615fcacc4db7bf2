# Needs TRACKER_NOTIFY__WEBHOOK in the secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracker-notify
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: notify}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: notify}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: notify
          image: topic-tracker
          args: [notify, --config, /etc/tracker/config.yaml]
          env:
            - name: TRACKER_KAFKA__SASL__PASSWORD
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_KAFKA__SASL__PASSWORD, optional: true}}
            - name: TRACKER_KAFKA__TLS__KEY_PASSWORD
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_KAFKA__TLS__KEY_PASSWORD, optional: true}}
            - name: TRACKER_NOTIFY__WEBHOOK
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_NOTIFY__WEBHOOK}}
            - name: TRACKER_NOTIFY__AUTHORIZATION
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_NOTIFY__AUTHORIZATION, optional: true}}
            - name: TRACKER_HTTP__TOKEN  # to read the digest
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_HTTP__TOKEN, optional: true}}
          ports: [{name: http, containerPort: 8083}]
          startupProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "2", memory: 512Mi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/tracker, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: tracker-config}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}  # for Numba's cache
