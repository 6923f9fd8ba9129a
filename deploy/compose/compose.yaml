# All of Seamwatch on one server. docs/deployment.md has the steps.
name: seamwatch

x-server: &server
  restart: unless-stopped
  networks: [inside]
  logging: {driver: local}

x-service: &service
  <<: *server
  image: seamwatch:cpu
  pull_policy: never
  user: ${SEAMWATCH_USER:?set it in .env to the owner of the secrets folder, as uid:gid}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on: [kafka]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9090/readyz')"]
  volumes:
    # The folder, since a mounted file would not follow an editor that replaces it.
    - &site ./site:/etc/seamwatch/site:ro
    - &tls ./secrets/tls:/etc/seamwatch/tls:ro

services:
  ingest:
    <<: *service
    build: {context: ../.., target: cpu}
    command: serve ingest /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    environment: {SEAMWATCH_SECRETS: /etc/seamwatch/cameras}
    networks: [inside, outside]
    volumes: [*site, "./secrets/cameras:/etc/seamwatch/cameras:ro"]
  detector:
    <<: *service
    command: serve detector /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    env_file: [secrets/tracker.env]
  seamwatch-tracker:
    <<: *service
    command: serve tracker /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090 --listen 0.0.0.0:7401
    env_file: [secrets/tracker.env]
  rules:
    <<: *service
    command: serve rules /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    volumes: [*site]
  seamwatch-storage:
    <<: *service
    command: serve storage /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    env_file: [secrets/api.env, secrets/database.env]
    networks: [inside, outside]
    ports: ["${SEAMWATCH_ADDRESS:-127.0.0.1}:7400:7400"]
    volumes: [*site, *tls, "./evidence:/var/lib/seamwatch/evidence"]
  gateway:
    <<: *service
    command: serve gateway /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    env_file: [secrets/api.env, secrets/opcua.env]
    networks: [inside, outside]
    ports: ["${SEAMWATCH_ADDRESS:-127.0.0.1}:4840:4840"]
  console:
    <<: *service
    command: serve console /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090
    env_file: [secrets/api.env]
    networks: [inside, outside]
    ports: ["${SEAMWATCH_ADDRESS:-127.0.0.1}:7480:7480"]

  kafka:
    <<: *server
    image: apache/kafka:4.3.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no second broker, only the disk keeps a record through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes: ["kafka:/var/lib/kafka/data"]
  postgres:
    <<: *server
    image: postgres:17
    environment: {POSTGRES_USER: seamwatch}
    env_file: [secrets/database.env]
    volumes: ["postgres:/var/lib/postgresql/data"]
  redis:
    <<: *server
    image: redis:8
    command: [--save, "", --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]

networks:
  inside: {internal: true}
  outside: {}

volumes:
  kafka: {}
  postgres: {}
