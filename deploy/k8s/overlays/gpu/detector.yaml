apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-detector
  namespace: seamwatch
spec:
  # A new pod could wait for ever for the GPU that an old one holds.
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: seamwatch
          image: seamwatch:cuda
          args: [serve, detector, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090", --device, cuda]
          resources:
            requests: {cpu: "4", memory: 4Gi}
            limits: {cpu: "8", memory: 8Gi, nvidia.com/gpu: 1}
