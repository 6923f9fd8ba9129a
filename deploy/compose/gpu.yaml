# docker compose -f compose.yaml -f gpu.yaml up -d
services:
  detector:
    image: seamwatch:cuda
    build: {context: ../.., target: cuda}
    command: serve detector /etc/seamwatch/site/site.yaml --metrics 127.0.0.1:9090 --device cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video]}]
