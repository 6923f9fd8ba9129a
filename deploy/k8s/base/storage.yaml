# Each replica makes its own copy of the evidence, so an ordinary volume will do.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: seamwatch-storage
spec:
  replicas: 2
  serviceName: seamwatch-storage
  selector:
    matchLabels: {seamwatch/service: storage}
  template:
    metadata:
      labels: {seamwatch/service: storage}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: storage}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, storage, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          env:
            - name: DATABASE_URL
              valueFrom: {secretKeyRef: {name: seamwatch-db-app, key: uri}}
          envFrom:
            - secretRef: {name: seamwatch-api}
          ports:
            - {name: api, containerPort: 7400}
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: tls, mountPath: /etc/seamwatch/tls, readOnly: true}
            - {name: evidence, mountPath: /var/lib/seamwatch}
      volumes:
        - name: tls
          secret:
            secretName: seamwatch-tls
            defaultMode: 0440
            items:
              - {key: authority.pem, path: authority.pem}
              - {key: server.pem, path: server.pem}
              - {key: server.key, path: server.key}
  volumeClaimTemplates:
    - metadata: {name: evidence}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 50Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: seamwatch-storage
spec:
  selector: {seamwatch/service: storage}
  ports:
    - {name: api, port: 7400}
