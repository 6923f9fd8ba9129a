# Only a cache, so it keeps nothing on disk.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-redis
spec:
  selector:
    matchLabels: {seamwatch/service: redis}
  template:
    metadata:
      labels: {seamwatch/service: redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          args: [--save, "", --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]
          readinessProbe: {tcpSocket: {port: 6379}}
          livenessProbe: {tcpSocket: {port: 6379}}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: seamwatch-redis
spec:
  selector: {seamwatch/service: redis}
  ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seamwatch-from-trackers}
spec:
  podSelector: {matchLabels: {seamwatch/service: redis}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 6379}]
      from: [{podSelector: {matchLabels: {seamwatch/service: tracker}}}]
