# Needs the Strimzi operator, with STRIMZI_POD_SECURITY_PROVIDER_CLASS=restricted.
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: seamwatch}
spec:
  replicas: 3
  roles: [controller, broker]
  storage: {type: persistent-claim, size: 1Ti, deleteClaim: false}
  jvmOptions: {-Xms: 2g, -Xmx: 2g}
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {cpu: "4", memory: 8Gi}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: seamwatch
spec:
  kafka:
    listeners:
      - name: plain
        port: 9092
        type: internal
        tls: false
        networkPolicyPeers:
          - podSelector: {matchLabels: {app.kubernetes.io/name: seamwatch}}
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}
    config:
      auto.create.topics.enable: false
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
