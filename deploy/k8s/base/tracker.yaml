apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-tracker
spec:
  replicas: 2
  selector:
    matchLabels: {seamwatch/service: tracker}
  template:
    metadata:
      labels: {seamwatch/service: tracker}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: tracker}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, tracker, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090", --listen, "0.0.0.0:7401"]
          envFrom:
            - secretRef: {name: seamwatch-tracker}
          ports:
            - {name: tracking, containerPort: 7401}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            - {name: tls, mountPath: /etc/seamwatch/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: seamwatch-tls
            defaultMode: 0440
            items:
              - {key: authority.pem, path: authority.pem}
              - {key: server.pem, path: server.pem}
              - {key: server.key, path: server.key}
---
apiVersion: v1
kind: Service
metadata:
  name: seamwatch-tracker
spec:
  clusterIP: None  # Detectors spread their streams over the addresses.
  selector: {seamwatch/service: tracker}
  ports:
    - {name: tracking, port: 7401}
