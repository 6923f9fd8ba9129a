apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: seamwatch
labels:
  - pairs: {app.kubernetes.io/name: seamwatch}
    includeSelectors: false
    includeTemplates: true
resources:
  - namespace.yaml
  - prepare.yaml
  - ingest.yaml
  - detector.yaml
  - tracker.yaml
  - rules.yaml
  - storage.yaml
  - gateway.yaml
  - console.yaml
  - disruption-budgets.yaml
  - network-policies.yaml
patches:
  - path: every-pod.yaml
    target: {kind: Deployment|StatefulSet|Job}
  - path: every-service.yaml
    target: {kind: Deployment|StatefulSet}

# With no hash in their names, a change reaches the running pods instead of replacing them.
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator:
  - {name: seamwatch-site, files: [site.yaml]}
secretGenerator:  # From deploy/make-secrets.sh.
  - {name: seamwatch-cameras, envs: [secrets/cameras.env]}
  - {name: seamwatch-api, envs: [secrets/api.env]}
  - {name: seamwatch-tracker, envs: [secrets/tracker.env]}
  - {name: seamwatch-opcua, envs: [secrets/opcua.env]}
  - name: seamwatch-tls
    files:
      - secrets/tls/authority.pem
      - secrets/tls/server.pem
      - secrets/tls/server.key
      - secrets/tls/opcua.der
      - secrets/tls/opcua.key
