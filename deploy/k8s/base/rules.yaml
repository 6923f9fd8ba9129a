apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-rules
spec:
  replicas: 2
  selector:
    matchLabels: {seamwatch/service: rules}
  template:
    metadata:
      labels: {seamwatch/service: rules}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: rules}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, rules, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
