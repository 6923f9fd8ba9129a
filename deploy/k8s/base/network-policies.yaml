# All but metrics and DNS is shut, and the rest open one path each. Servers go by port, so they may be anywhere.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-default}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: Exists}]
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 9090}]
      from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-kafka}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [prepare, ingest, detector, tracker, rules, storage]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9092}, {port: 9093}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-cameras}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [ingest]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 554}, {port: 8554}, {port: 322}, {port: 80}, {port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-trackers}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [detector]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7401}]
      to: [{podSelector: {matchLabels: {seamwatch/service: tracker}}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-from-detectors}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [tracker]}]
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7401}]
      from: [{podSelector: {matchLabels: {seamwatch/service: detector}}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-redis}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [tracker]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-database}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [prepare, storage]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-to-api}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [gateway, console]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7400}]
      to: [{podSelector: {matchLabels: {seamwatch/service: storage}}}]
---
# Each of these has its own login, or Modbus's lists of clients.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-from-clients}
spec:
  podSelector:
    matchExpressions: [{key: seamwatch/service, operator: In, values: [storage, gateway, console]}]
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7400}, {port: 7480}, {port: 4840}, {port: 5020}]
