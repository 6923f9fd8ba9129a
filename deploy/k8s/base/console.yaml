apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-console
spec:
  replicas: 2
  selector:
    matchLabels: {seamwatch/service: console}
  template:
    metadata:
      labels: {seamwatch/service: console}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: console}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, console, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          envFrom:
            - secretRef: {name: seamwatch-api}
          ports:
            - {name: https, containerPort: 7480}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {cpu: "1", memory: 512Mi}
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
  name: seamwatch-console
spec:
  type: LoadBalancer
  selector: {seamwatch/service: console}
  ports:
    - {name: https, port: 7480}
