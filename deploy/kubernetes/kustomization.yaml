# kubectl apply --kustomize deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemon.yaml
  - dashboard.yaml
  - names-worker.yaml
  # - notify.yaml  # once the secret holds a webhook
configMapGenerator:
  - {name: tracker-config, files: [config.yaml]}
  - {name: tracker-proxy, files: [haproxy.cfg]}
images:
  # Add newName: the image's name in your registry.
  - {name: topic-tracker, newTag: 0.1.0}
