apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-detector
spec:
  selector:
    matchLabels: {seamwatch/service: detector}
  template:
    metadata:
      labels: {seamwatch/service: detector}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: detector}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, detector, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          envFrom:
            - secretRef: {name: seamwatch-tracker}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "4", memory: 4Gi}
          volumeMounts:
            - {name: tls, mountPath: /etc/seamwatch/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: seamwatch-tls
            defaultMode: 0440
            items:
              - {key: authority.pem, path: authority.pem}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: seamwatch-detector
spec:
  scaleTargetRef: {name: seamwatch-detector}
  minReplicaCount: 2
  maxReplicaCount: 20
  pollingInterval: 10
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    # With no topic named, this adds up the lag on all of the group's `frames` topics.
    - type: kafka
      metadata:
        bootstrapServers: seamwatch-kafka-bootstrap.seamwatch:9092
        consumerGroup: seamwatch.detector
        lagThreshold: "1000"
        excludePersistentLag: "true"
    # Lag vanishes as soon as there are enough detectors, so it cannot say how many must stay.
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
