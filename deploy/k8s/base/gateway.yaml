apiVersion: apps/v1
kind: Deployment
metadata:
  name: seamwatch-gateway
spec:
  replicas: 2
  selector:
    matchLabels: {seamwatch/service: gateway}
  template:
    metadata:
      labels: {seamwatch/service: gateway}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {seamwatch/service: gateway}}
      containers:
        - name: seamwatch
          image: seamwatch
          args: [serve, gateway, /etc/seamwatch/site/site.yaml, --metrics, "0.0.0.0:9090"]
          envFrom:
            - secretRef: {name: seamwatch-api}
            - secretRef: {name: seamwatch-opcua}
          ports:
            - {name: opcua, containerPort: 4840}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: tls, mountPath: /etc/seamwatch/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: seamwatch-tls
            defaultMode: 0440
            items:
              - {key: authority.pem, path: authority.pem}
              - {key: opcua.der, path: opcua.der}
              - {key: opcua.key, path: opcua.key}
---
apiVersion: v1
kind: Service
metadata:
  name: seamwatch-gateway
spec:
  externalTrafficPolicy: Local  # Modbus's lists of clients need their true addresses.
  type: LoadBalancer
  selector: {seamwatch/service: gateway}
  ports:
    - {name: opcua, port: 4840}
