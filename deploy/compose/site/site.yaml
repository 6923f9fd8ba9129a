# Edit the cameras and save: the services take the change within seconds, with no restart.
cameras:
  - id: belt-1
    source: rtsp://viewer:${BELT1_PASSWORD}@camera.example/stream1
    rules:
      retention: {}
      blockage: {}
      belt: {}

time_zone: UTC
evidence: {folder: /var/lib/seamwatch/evidence, gigabytes: 45}

api:
  listen: 0.0.0.0:7400
  address: seamwatch-storage:7400
  read_token: ${READ_TOKEN}
  operate_token: ${OPERATE_TOKEN}
console:
  listen: 0.0.0.0:7480
gateway:
  opcua:
    listen: 0.0.0.0:4840
    certificate: /etc/seamwatch/tls/opcua.der
    key: /etc/seamwatch/tls/opcua.key
    users:
      - {name: scada, password: "${OPCUA_PASSWORD}", operate: true}
tls:
  certificate: /etc/seamwatch/tls/server.pem
  key: /etc/seamwatch/tls/server.key
  authority: /etc/seamwatch/tls/authority.pem
cluster:
  kafka: {servers: "kafka:9092"}
  redis: redis://redis:6379
  database: postgresql://seamwatch:${POSTGRES_PASSWORD}@postgres/seamwatch
  trackers: seamwatch-tracker:7401
  tracker_token: ${TRACKER_TOKEN}
