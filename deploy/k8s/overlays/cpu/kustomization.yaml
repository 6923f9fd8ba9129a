apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: seamwatch
resources: [../../base]
images:
  - {name: seamwatch, newName: seamwatch, newTag: cpu}
# Leave out a server that the site has already, and give its address in base/site.yaml.
components:
  - ../../components/strimzi
  - ../../components/cloudnativepg
  - ../../components/redis
  # - ../../components/prometheus
  # - ../../components/grafana
