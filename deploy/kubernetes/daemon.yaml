# Two instances: Kafka's consumer group makes one active and the other its standby. The model lives in Kafka.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracker-daemon
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: daemon}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: daemon}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: daemon}
      containers:
        - name: daemon
          image: topic-tracker
          args: [run, --config, /etc/tracker/config.yaml]
          env:
            - name: TRACKER_KAFKA__SASL__PASSWORD
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_KAFKA__SASL__PASSWORD, optional: true}}
            - name: TRACKER_KAFKA__TLS__KEY_PASSWORD
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_KAFKA__TLS__KEY_PASSWORD, optional: true}}
            - name: TRACKER_HTTP__TOKEN
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_HTTP__TOKEN, optional: true}}
            - name: TRACKER_HTTP__WRITE_TOKEN
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_HTTP__WRITE_TOKEN, optional: true}}
            - name: TRACKER_ARCHIVE__URL
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_ARCHIVE__URL, optional: true}}
            - name: TRACKER_INPUT__SCHEMA_REGISTRY__PASSWORD
              valueFrom: {secretKeyRef: {name: tracker-secrets, key: TRACKER_INPUT__SCHEMA_REGISTRY__PASSWORD, optional: true}}
          ports: [{name: http, containerPort: 8080}]
          startupProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/tracker, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: archive, mountPath: /var/lib/tracker}
      volumes:
        - {name: config, configMap: {name: tracker-config}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}  # for Numba's cache
        # Without TRACKER_ARCHIVE__URL, each new pod fills an archive of its own from what Kafka still has.
        # A pod that passes this limit is evicted, so keep it at twice archive.max_megabytes.
        - {name: archive, emptyDir: {sizeLimit: 4Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tracker-daemon
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: daemon}
---
# Names every instance, for dashboard.yaml to choose from.
apiVersion: v1
kind: Service
metadata:
  name: tracker-daemon
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: daemon}
  ports: [{name: http, port: 8080}]
