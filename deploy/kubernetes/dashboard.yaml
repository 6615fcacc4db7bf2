# A standby is ready too, or a rolling update would never end. So a plain Service would send half of the visitors to
# an instance with no model. This proxy sends them to the active one.
apiVersion: v1
kind: Service
metadata:
  name: tracker-dashboard
spec:
  selector: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: dashboard}
  ports: [{name: proxy, port: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracker-dashboard
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: dashboard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: topic-tracker, app.kubernetes.io/component: dashboard}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: haproxy
          image: haproxy:3.2-alpine
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: DAEMONS, value: "tracker-daemon.$(NAMESPACE).svc.cluster.local:8080"}
          ports: [{name: proxy, containerPort: 8080}]
          livenessProbe: {tcpSocket: {port: proxy}}
          readinessProbe: {tcpSocket: {port: proxy}}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: config, mountPath: /usr/local/etc/haproxy, readOnly: true}]
      volumes:
        - {name: config, configMap: {name: tracker-proxy}}
