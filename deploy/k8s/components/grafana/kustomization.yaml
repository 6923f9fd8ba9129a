apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: seamwatch-dashboard
    files: [seamwatch.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}  # Grafana's sidecar loads these.
