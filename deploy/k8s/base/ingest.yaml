apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-ingest
spec:
  replicas: 2
  selector:
    matchLabels: {seamwatch/service: ingest}
  template:
    metadata:
      labels: {seamwatch/service: ingest}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: ingest}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, ingest, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          env:
            # As files, a new camera's password arrives with no restart.
            - {name: SEAMWATCH_SECRETS, value: /etc/seamwatch/cameras}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: cameras, mountPath: /etc/seamwatch/cameras, readOnly: true}
      volumes:
        - {name: cameras, secret: {secretName: seamwatch-cameras, defaultMode: 0440}}
