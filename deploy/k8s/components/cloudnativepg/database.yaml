# Needs the CloudNativePG operator, which writes the database's URL to the Secret seamwatch-db-app.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: seamwatch-db
spec:
  instances: 3
  # So that a failover takes back no event, and no cursor, that a client has seen.
  postgresql:
    synchronous: {method: any, number: 1}
  storage: {size: 100Gi}
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {cpu: "2", memory: 2Gi}
